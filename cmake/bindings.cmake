# Python's bindings, lib/candela/bindings.py. Compiling bindings_check.c proves that they agree with the headers.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

file(GLOB public_headers CONFIGURE_DEPENDS include/candela/*.h)
set(python_bindings ${PROJECT_BINARY_DIR}/lib/candela/bindings.py)
add_custom_command(
    OUTPUT ${python_bindings} bindings_check.c
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/python/generate_bindings.py ${PROJECT_SOURCE_DIR}/include/candela
            $<TARGET_SONAME_FILE_NAME:candela_shared> ${python_bindings} bindings_check.c
    DEPENDS python/generate_bindings.py ${public_headers}
    COMMENT "Generating Python's bindings"
    VERBATIM)
add_library(candela_bindings OBJECT ${PROJECT_BINARY_DIR}/bindings_check.c)
target_include_directories(candela_bindings PRIVATE include)
target_compile_options(candela_bindings PRIVATE -includecandela/ui.h) # which candela.h leaves out
