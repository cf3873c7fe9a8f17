// The luxel command. It uses the public API, and src/os and src/base for its plumbing.
#include "commands.h"

#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

typedef struct Command {
    const char *name;
    unsigned bit;
    bool (*run)(Run *run);
    const char *arguments, *summary;
} Command;

static const Command commands[] = {
    {"bake", BAKE, run_bake, "SCENE -o OUT.glb",
     "Bakes a .glb, .gltf, .obj, .fbx or .vox scene's light into one .glb."},
    {"merge", MERGE, run_merge, "SHARD... -o OUT.glb", "Combines the shards of bake --shard into one bake."},
    {"render", RENDER, run_render, "SCENE -o OUT.png|.exr|.pfm", "Draws a scene, baked or not."},
    {"view", VIEW, run_view, "SCENE", "Shows a scene in a window, and bakes it there. H lists the keys."},
    {"export", EXPORT, run_export, "BAKED.glb -o OUT.glb|FOLDER", "Writes a bake in a form that other engines read."},
    {"info", INFO, run_info, "SCENE", "Tells what a scene holds, and what a bake of it would take."},
    {"demo", DEMO, run_demo, "[-o NAME]", "Builds a furnished room, bakes it and draws it."},
};

static const Command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(name, commands[i].name)) return &commands[i];
    return NULL;
}

static int print_overview(void) {
    puts("Luxel bakes and renders global illumination, on a GPU or the CPU.\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        printf("  luxel %-6s %-27s %s\n", commands[i].name, commands[i].arguments, commands[i].summary);
    printf("  luxel %-34s %s\n", "gpus", "Lists the GPUs that --gpu can choose.");
    puts("\nluxel COMMAND --help lists a command's flags, and luxel --version prints the version.");
    return EXIT_SUCCESS;
}

static int print_help(const Command *command) {
    printf("usage: luxel %s %s [FLAG...]\n\n%s Defaults are in brackets.\n\n", command->name, command->arguments,
           command->summary);
    print_flags(command->bit);
    return EXIT_SUCCESS;
}

static int list_gpus(char **arguments) {
    static const char *const types[] = {"software", "virtual", "integrated", "discrete"};
    if (*arguments && (!strcmp(*arguments, "--help") || !strcmp(*arguments, "-h")))
        return puts("usage: luxel gpus [--help]\n\nLists the GPUs that --gpu can choose.\n\n  --help  Prints this.") ==
               EOF;
    if (*arguments) {
        print_line(stderr, "luxel: %s is one word too many; luxel gpus takes none", *arguments);
        return EXIT_USAGE;
    }
    lx_gpu gpus[LX_MAX_GPUS];
    uint32_t count = lx_list_gpus(gpus, LX_MAX_GPUS);
    for (uint32_t i = 0; i < count; i++) {
        const lx_gpu *gpu = &gpus[i];
        const char *remark = gpu->is_default && gpu->type != LX_GPU_SOFTWARE ? ", the default" : "";
        print_line(stdout, "%u  %s (%s, %.1f GiB)%s", i, gpu->name, types[gpu->type],
                   (double)gpu->memory_bytes / 0x1p30,
                   gpu->usable ? remark : ", which lacks features that Luxel needs");
    }
    if (!count) puts("Vulkan finds no GPU, so Luxel uses the CPU.");
    return EXIT_SUCCESS;
}

static bool check_usage(const Command *command, const Options *options) {
    const char *output = options->output;
    if (command->bit & (BAKE | MERGE | VIEW) && output && !options->shard.count && !has_extension(output, ".glb"))
        return fail_with("-o %s: a bake is a .glb file", output);
    if (command->bit == RENDER && !has_extension(output, ".png") && !has_extension(output, ".exr") &&
        !has_extension(output, ".pfm"))
        return fail_with("-o %s: an image is a .png, .exr or .pfm file", output);
    if (command->bit == EXPORT && !check_export_usage(options)) return false;

    // An app with no device, since wrong usage should not wait for a GPU to start.
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_NONE, .threads = 1), NULL);
    bool valid = !app || check_bake_flags(app, options);
    lx_app_destroy(app);
    return valid;
}

static int run_with_files(const Command *command, const Options *options, RunFiles *files) {
    if (!files_check_clashes(files)) return EXIT_USAGE;
    if (!files_check_writable(files)) return EXIT_FAILURE;
    Run run;
    bool done = run_open(&run, command->name, options, files) && command->run(&run) && run_finish(&run);
    progress_hide();
    run_close(&run);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_command(const Command *command, char **arguments) {
    Options options;
    if (!parse_flags(command->bit, command->name, arguments, &options)) return EXIT_USAGE;
    if (options.help) return print_help(command);
    if (!check_usage(command, &options)) return EXIT_USAGE;
    RunFiles files;
    int code = files_open(&files, command->bit, &options) ? run_with_files(command, &options, &files) : EXIT_FAILURE;
    files_free(&files);
    return code;
}

int main(int count, char **arguments) {
    (void)count;
    if (!(arguments = terminal_open(arguments))) return EXIT_FAILURE;
    const char *first = arguments[0] && arguments[1] ? arguments[1] : "";
    const Command *command = find_command(first);
    if (command) return run_command(command, arguments + 2);
    if (!strcmp(first, "gpus")) return list_gpus(arguments + 2);
    if (!strcmp(first, "--version")) return puts("luxel " LX_VERSION) == EOF;
    if (!strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help")) {
        command = arguments[2] ? find_command(arguments[2]) : NULL;
        return command ? print_help(command) : print_overview();
    }
    print_line(stderr,
               "luxel: %s%s; the commands are bake, merge, render, view, export, info, demo and gpus, and luxel --help "
               "says more",
               first, *first ? " is not a command" : "a command is needed");
    return EXIT_USAGE;
}
