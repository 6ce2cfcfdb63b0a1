# What `cmake --install` and the Debian package hold. The library and the gateway have their own rules.

install(TARGETS tidemark)
install(FILES resources/tidemark.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES resources/tidemark.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES resources/icons/tidemark.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(DIRECTORY resources/predictors DESTINATION ${CMAKE_INSTALL_DATADIR}/tidemark)
install(FILES bindings/c/tidemark_shm.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md resources/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The unit names the program by its whole path, which is known only when it is installed.
install(CODE "
    set(program \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/tidemark\")
    set(documentation \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}\")
    # CPack installs into a folder of its own, and the package then puts that at /.
    string(REGEX REPLACE \"^.*/_CPack_Packages/[^/]*/[^/]*/[^/]*\" \"\" program \"\${program}\")
    string(REGEX REPLACE \"^.*/_CPack_Packages/[^/]*/[^/]*/[^/]*\" \"\" documentation \"\${documentation}\")
    string(REPLACE \" \" \"%%20\" documentation \"\${documentation}\")
    configure_file(\"${PROJECT_SOURCE_DIR}/resources/systemd/tidemark.service.in\"
        \"${PROJECT_BINARY_DIR}/tidemark.service\" @ONLY)")
install(FILES ${PROJECT_BINARY_DIR}/tidemark.service DESTINATION lib/systemd/system)
install(FILES resources/systemd/tidemark.conf DESTINATION lib/sysusers.d)

configure_file(resources/tidemark.1.in tidemark.1 @ONLY)
find_program(GZIP_PROGRAM gzip REQUIRED)
execute_process(COMMAND ${GZIP_PROGRAM} -9 --no-name --keep --force ${PROJECT_BINARY_DIR}/tidemark.1
    COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${PROJECT_BINARY_DIR}/tidemark.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tidemark)
set(CPACK_PACKAGE_CONTACT "The Tidemark authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "monitor for fleets of sensors, with exact quantiles")
set(CPACK_PACKAGE_DESCRIPTION
    "Tidemark keeps all stations' current readings sorted, on an NVIDIA GPU if
there is one, and gives the fleet's quantiles after every update. It has a
window, a command line, a C++ library and a gateway for Octave.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/resources/debian/postinst ${PROJECT_SOURCE_DIR}/resources/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# What is loaded at run time, and so does not show among the linked libraries. The driver is left to the user.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core, qt6-qpa-plugins, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "octave")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
