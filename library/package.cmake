set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The roadtest project")
set(CPACK_PACKAGE_DESCRIPTION "Runs YAML and Lua scenarios in a headless, deterministic world on OpenDRIVE maps.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Only programs that link to the library need these development packages.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libicu-dev, liblua5.4-dev, libpng-dev, libpugixml-dev, librecast-dev, libtbb-dev, libyaml-cpp-dev")
include(CPack)
