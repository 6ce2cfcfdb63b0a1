foreach(layer core index formats net fleet analysis recording sources history pipeline bench)
    add_subdirectory(${layer})
endforeach()
