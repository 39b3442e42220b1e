/* How the text of each kind of option is checked and stored. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "src/cli/options/option.h"

void option_store(const cli_option *option, double number, cli_options *options) {
    void *member = (char *)options + option->offset;
    /* clang-format off */
    switch (option->type) {
    case OPTION_BOOL:   *(bool *)member = number != 0.0; break;
    case OPTION_ENUM:   *(unsigned *)member = (unsigned)number; break;
    case OPTION_INT:    *(int *)member = (int)number; break;
    case OPTION_LONG:   *(long *)member = (long)number; break;
    case OPTION_FLOAT:  *(float *)member = (float)number; break;
    case OPTION_DOUBLE: *(double *)member = number; break;
    default:            break;
    }
    /* clang-format on */
}

/* A value that looks like the next option was more likely forgotten. */
static pileus_status check_text(const cli_option *option, const char *text, pileus_error *error) {
    if (!text[0] || strncmp(text, "--", 2) == 0)
        return BAD_INPUT(error, "--%s needs a value, %s, and got '%s'", option->name, option->value,
                         text);
    return PILEUS_OK;
}

static pileus_status parse_number(const cli_option *option, const char *text, double *number,
                                  pileus_error *error) {
    const bool is_whole = option->type == OPTION_INT || option->type == OPTION_LONG;
    char *end = NULL;
    *number = strtod(text, &end);
    if (end != text && *end == '\0' && *number >= option->least && *number <= option->most &&
        (!is_whole || *number == floor(*number)))
        return PILEUS_OK;
    return BAD_INPUT(error, "--%s must be a %snumber from %.15g to %.15g, not '%s'%s", option->name,
                     is_whole ? "whole " : "", option->least, option->most, text,
                     *end == ',' ? "; write it with no comma, and a point for decimals" : "");
}

/* Gives the text's place among words that have bars between them. */
static pileus_status parse_choice(const char *name, const char *words, const char *text, int *place,
                                  pileus_error *error) {
    *place = 0;
    for (const char *word = words; *word; ++*place) {
        const size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0)
            return PILEUS_OK;
        word += length + (word[length] == '|');
    }
    return BAD_INPUT(error, "--%s must be one of %s, not '%s'", name, words, text);
}

pileus_status take_by_type(const cli_option *option, const char *text, cli_options *options,
                           pileus_error *error) {
    if (option->type == OPTION_TEXT) {
        *(const char **)((char *)options + option->offset) = text;
        return check_text(option, text, error);
    }
    double number = 1.0; /* a flag's value */
    int place = 0;
    if (option->type >= OPTION_INT) {
        TRY(parse_number(option, text, &number, error));
    } else if (option->value) {
        TRY(parse_choice(option->name, option->value, text, &place, error));
        number = option->type == OPTION_BOOL ? place == 0 : option->least + place;
    }
    option_store(option, number, options);
    return PILEUS_OK;
}

/* One of the value's words, kept as text. */
pileus_status take_word(const cli_option *option, const char *text, cli_options *options,
                        pileus_error *error) {
    int place = 0;
    TRY(parse_choice(option->name, option->value, text, &place, error));
    return take_by_type(option, text, options, error);
}

text_value option_value(const cli_option *option) {
    if (option->take != take_scheme)
        return formatted("%s", option->value ? option->value : "");
    text_value names = {""};
    for (int s = 0; scheme_at(s); s++)
        names = formatted("%s%s%s", names.text, s ? "|" : "", scheme_at(s)->name);
    return names;
}

pileus_status take_scheme(const cli_option *option, const char *text, cli_options *options,
                          pileus_error *error) {
    int place = 0;
    TRY(parse_choice(option->name, option_value(option).text, text, &place, error));
    options->scheme = scheme_at(place);
    options->scheme_name = options->scheme->name;
    return PILEUS_OK;
}

pileus_status take_set(const cli_option *option, const char *text, cli_options *options,
                       pileus_error *error) {
    const bool is_for_case = options->command->bit & FOR_CASES;
    if (options->set_count == MOST_SETS)
        return BAD_INPUT(error, "--set may be given %d times at most%s", MOST_SETS,
                         is_for_case ? "; put the rest in the namelist" : "");
    TRY(check_text(option, text, error));
    if (!strchr(text, '='))
        return BAD_INPUT(error, "--set needs KEY=VALUE with no spaces, as in --set %s, not '%s'",
                         options->command->bit == FOR_SOUNDING ? "shear_scale=1.5"
                         : is_for_case                         ? "dx=500"
                                                               : "rho_snow=200",
                         text);
    options->sets[options->set_count++] = text;
    return PILEUS_OK;
}

pileus_status take_vary(const cli_option *option, const char *text, cli_options *options,
                        pileus_error *error) {
    if (options->vary_count == MOST_SETS)
        return BAD_INPUT(error, "--vary may be given %d times at most", MOST_SETS);
    options->varies[options->vary_count++] = text;
    return check_text(option, text, error);
}

pileus_status take_tile(const cli_option *option, const char *text, cli_options *options,
                        pileus_error *error) {
    char *end = NULL;
    const long x = strtol(text, &end, 10), most = (long)option->most;
    const long y = tolower((unsigned char)*end) == 'x' ? strtol(end + 1, &end, 10) : 0;
    if (*end || x < 1 || y < 1 || x > most || y > most)
        return BAD_INPUT(error,
                         "--tile must be two whole numbers from 1 to %ld, as in 4x3, not '%s'",
                         most, text);
    options->tile_x = (int)x;
    options->tile_y = (int)y;
    return PILEUS_OK;
}

bool options_is_grid(const char *text) {
    return isdigit((unsigned char)text[0]) && text[strspn(text, "0123456789xX")] == '\0';
}

pileus_status options_parse_grid(const char *text, grid_size *grid, pileus_error *error) {
    *grid = (grid_size){0};
    double points = 1.0;
    const char *rest = text;
    while (options_is_grid(rest) && grid->dimensions < COUNT_OF(grid->points)) {
        char *end = NULL;
        const long side = strtol(rest, &end, 10);
        points *= (double)side;
        grid->points[grid->dimensions++] = (int32_t)LESSER(side, PILEUS_SPARSE_MAX_ORDER);
        rest = end + (end[0] && end[1]);
    }
    if (*rest || grid->dimensions < 2 || points < 1.0 || points > PILEUS_SPARSE_MAX_ORDER)
        return BAD_INPUT(error,
                         "a grid is two or three whole numbers, as in 512x512 or 40x40x40, with 1 "
                         "to %d points in all, not '%s'",
                         PILEUS_SPARSE_MAX_ORDER, text);
    return PILEUS_OK;
}

pileus_status take_grid(const cli_option *option, const char *text, cli_options *options,
                        pileus_error *error) {
    TRY(check_text(option, text, error));
    return options_parse_grid(text, &options->grid, error);
}

/* What is not a name is a file, unless it looks like a misspelt name. */
pileus_status take_ordering(const cli_option *option, const char *text, cli_options *options,
                            pileus_error *error) {
    TRY(check_text(option, text, error));
    int place = 0;
    const bool named =
        parse_choice(option->name, "auto|amd|metis|landmarks", text, &place, error) == PILEUS_OK;
    options->lu.ordering = named ? (pileus_ordering)place : PILEUS_ORDERING_GIVEN;
    options->order_file = named ? NULL : text;
    if (named || strpbrk(text, "./-") || access(text, F_OK) == 0)
        return PILEUS_OK;
    error_append(error, "; nor is it a file");
    return PILEUS_ERROR_INPUT;
}

/* To the library, 0 means its default. */
pileus_status take_share_above(const cli_option *option, const char *text, cli_options *options,
                               pileus_error *error) {
    double flops = 0.0;
    TRY(parse_number(option, text, &flops, error));
    options->lu.least_shared_flops = fmax(flops, 1.0);
    return PILEUS_OK;
}
