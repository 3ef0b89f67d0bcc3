"""Readers of C++ beyond its directives: functions, definitions, macro expansion and syntax trees.

They know the language, with HIP's and CUDA's keywords, and nothing of what the code is for.
"""
