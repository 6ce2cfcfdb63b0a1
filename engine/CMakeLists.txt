# In position-independent code, GCC otherwise inlines no function that another library could replace. None does.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)

# In the order of the layers: each may use only earlier ones.
foreach(layer core index formats net fleet analysis recording sources history outputs settings pipeline bench doctor)
    add_subdirectory(${layer})
endforeach()
