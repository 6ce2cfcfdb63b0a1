# Highway includes reading_scans.cpp once for each instruction set.
tidemark_layer(fleet USES index ALONE reading_scans.cpp)
