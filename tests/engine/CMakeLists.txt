foreach(layer core index formats net fleet analysis recording sources history outputs settings pipeline bench)
    add_subdirectory(${layer})
endforeach()
