find_package(BZip2 REQUIRED)
find_package(date REQUIRED)
find_package(simdjson REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(NETCDF_LIBRARY netcdf REQUIRED)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)
pkg_check_modules(HDF5 REQUIRED IMPORTED_TARGET hdf5)
pkg_check_modules(PACKING REQUIRED IMPORTED_TARGET libarchive liblzma libzstd)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

# These files flatten their hot functions. Compiled with their folder, they would inline much of it.
tidemark_layer(formats USES core ALONE text/reading_text.cpp time/date_text.cpp time/last_day.cpp)
target_link_libraries(tidemark_formats PRIVATE
    Qt6::Core date::date-tz FastFloat::fast_float PkgConfig::HDF5 simdjson::simdjson ZLIB::ZLIB
    BZip2::BZip2 PkgConfig::PACKING PkgConfig::SNDFILE ${CSV_LIBRARY} ${NETCDF_LIBRARY} ${UDUNITS_LIBRARY})
