- id: migrate
  name: migrate
  description: Check Kokkos options, AMD architecture names and wave-size assumptions.
  entry: migrate --force-exclude
  language: python
  types: [text]
  require_serial: true

- id: migrate-fix
  name: migrate --fix
  description: Apply the safe fixes, and report what is left.
  entry: migrate --force-exclude --fix
  language: python
  types: [text]
  require_serial: true
