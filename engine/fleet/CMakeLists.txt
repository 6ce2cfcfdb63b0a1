# Highway includes these two files once for each instruction set.
tidemark_layer(fleet USES index ALONE reading_pass.cpp reading_scans.cpp)
