# Embeds a font's file NAME.ttf in `target`, as the bytes `PREFIX_NAME` and the int `PREFIX_NAME_size`.
function(candela_embed_font target prefix name)
    find_file(CANDELA_FONT_${name} ${name}.ttf PATHS ${CMAKE_PREFIX_PATH} /usr/share
        PATH_SUFFIXES fonts fonts/truetype/ibm-plex fonts/truetype/dejavu REQUIRED)
    string(MAKE_C_IDENTIFIER ${prefix}_${name} symbol)
    set(source ${PROJECT_BINARY_DIR}/fonts/${symbol}.c)
    if(${CANDELA_FONT_${name}} IS_NEWER_THAN ${source})
        file(READ ${CANDELA_FONT_${name}} bytes HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
        file(WRITE ${source} "const unsigned char ${symbol}[] = \"${bytes}\";\n"
                             "const int ${symbol}_size = sizeof ${symbol} - 1;\n")
    endif()
    target_sources(${target} PRIVATE ${source})
endfunction()
