probe.o: probe.hip
	hipcc --amdgpu-target=gfx90a,gfx940 -c probe.hip
