/* The `candela` program. */
#include "cli.h"

#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

/* Replaces this process with the editor, passing on the arguments. It returns only on failure. */
static bool become_editor(int count, char **words, cd_error *error) {
    char **arguments = calloc((size_t)count + 2, sizeof *arguments);
    if (!arguments)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    arguments[0] = "candela-editor";
    memcpy(arguments + 1, words, (size_t)count * sizeof *words);
    cd_system_switch_program(arguments[0], arguments, error);
    free(arguments);
    return false;
}

static const struct {
    const char *name, *arguments, *help;
    command command;
    bool (*run)(const options *o, cd_error *error);
} commands[] = {
    {"view", "[FILE...]", "Opens the editor, as `candela FILE` also does", COMMAND_VIEW},
    {"render", "[FILE...] -o OUT", "Draws one picture or a sequence, and needs no display", COMMAND_RENDER, run_render},
    {"bench", "[FILE] --frames N", "Times frames, and prints one line of JSON", COMMAND_BENCH, run_bench},
    {"batch", "JOBS.jsonl", "Draws a list of jobs, and resumes an interrupted run", COMMAND_BATCH, run_batch},
    {"info", "[FILE]", "Lists counts, bounds, cameras, animations and warnings", COMMAND_INFO, run_info},
    {"graph", "[FILE] -o frame.dot", "Writes the compiled frame graph, for GraphViz", COMMAND_GRAPH, run_graph},
    {"devices", "", "Lists the devices, and says why any cannot be used", COMMAND_DEVICES, run_devices},
};

static void print_usage(FILE *stream) {
    fprintf(stream, "Candela %s draws 3D scenes.\n\n", cd_get_version());
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  candela %-8s%-22s%s\n", commands[i].name, commands[i].arguments, commands[i].help);
    fputs("\nFILE is a glTF, OBJ, PLY, STL, OFF, FBX, COLLADA, 3MF or 3DS model, a .scene.json,\n"
          "builtin:room, builtin:lights, or builtin:showcase, which is the default.\n"
          "`candela COMMAND --help` lists a command's options, and `candela --version` gives the version.\n",
          stream);
}

static int run(size_t index, int count, char **words) {
    options o;
    cd_error error = {0};
    int status = EXIT_SUCCESS;
    if (!parse_options(&o, commands[index].command, count, words, &error) || !(o.help || check_call(&o, &error))) {
        print_diagnostic("", error.message);
        fprintf(stderr, "See `candela %s --help`.\n", commands[index].name);
        status = EXIT_USAGE;
    } else if (o.help) {
        printf("candela %s %s\n%s.\n\n", commands[index].name, commands[index].arguments, commands[index].help);
        print_options(o.command);
    } else if (!(o.command == COMMAND_VIEW ? become_editor(count, words, &error)
                                           : load_plugins(&o, &error) && commands[index].run(&o, &error))) {
        print_diagnostic("", error.message);
        status = EXIT_FAILURE;
    }
    free_plugins(&o);
    free(o.files);
    return status;
}

static int dispatch(int count, char **words) {
    if (count == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("candela %s\n", cd_get_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_word(words[0], commands[i].name))
            return run(i, count - 1, words + 1);
    if (strpbrk(words[0], "./:")) /* a file, and no misspelt command */
        return run(0, count, words);
    cd_error error;
    fail(&error, CD_ERROR_ARGUMENT, "there is no command \"%s\"; to draw a file, use `candela render`", words[0]);
    print_diagnostic("", error.message);
    fputs("See `candela --help`.\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    print_diagnostic("", "cannot write to standard output");
    return EXIT_FAILURE;
}
