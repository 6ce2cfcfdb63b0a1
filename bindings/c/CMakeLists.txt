add_executable(shm_example shm_example.c)
set_target_properties(shm_example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(shm_example PRIVATE -Wall -Wextra -Wpedantic -Wconversion)
