foreach(layer index formats net analysis recording sources pipeline bench)
    add_subdirectory(${layer})
endforeach()
