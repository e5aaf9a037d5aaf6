# Embeds the public GLSL includes in `target`, and the engine's GLSL that wraps users' shaders, so that shaders
# compiled at run time need no file of Candela's. The build runs this file as a script to write them.
function(candela_embed_glsl target)
    file(GLOB files CONFIGURE_DEPENDS include/candela/glsl/* src/render/*.glsl src/render/shading/*.glsl
        src/render/user_shaders/*.glsl src/render/user_shaders/records.h src/render/scene/previous.glsl
        src/render/records.h src/render/lens/records.h src/asset/layout.h
        src/base/glsl_types.h)
    set(out ${CMAKE_CURRENT_BINARY_DIR}/shaders/${target}/glsl_includes.c)
    add_custom_command(
        OUTPUT ${out}
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -DOUT=${out}
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMENT "Embedding GLSL"
        VERBATIM)
    target_sources(${target} PRIVATE ${out})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
    set(source "#include \"gpu/glsl.h\"\nconst cd_embedded_file cd_embedded_glsl[] = {\n")
    foreach(path ${FILES})
        file(RELATIVE_PATH name ${ROOT} ${path})
        string(REGEX REPLACE "^(include|src)/(.*)" "\\2" name ${name})
        file(READ ${path} text HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" text "${text}")
        string(APPEND source "{\"${name}\", \"${text}\"},\n")
    endforeach()
    file(WRITE ${OUT} "${source}{0}};\n")
endif()
