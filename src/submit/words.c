#include "src/submit/words.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

pileus_status words_add(word_list *list, pileus_error *error, const char *format, ...) {
    if (list->count == MOST_WORDS)
        return FAIL(error, PILEUS_ERROR_INPUT, "a command may have at most %d words", MOST_WORDS);
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    if (length < 0)
        return OUT_OF_MEMORY(error);
    list->word[list->count++] = word;
    list->word[list->count] = NULL;
    return PILEUS_OK;
}

pileus_status words_add_all(word_list *list, char *const *words, pileus_error *error) {
    for (; *words; words++)
        TRY(words_add(list, error, "%s", *words));
    return PILEUS_OK;
}

void words_free(word_list *list) {
    while (list->count > 0)
        free(list->word[--list->count]);
    list->word[0] = NULL;
}

bool word_has_control(const char *word) {
    while (*word && !iscntrl((unsigned char)*word))
        word++;
    return *word != '\0';
}

static bool is_plain(const char *word) {
    const char *c = word;
    while (*c && (isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c)))
        c++;
    return c > word && *c == '\0';
}

/* Escapes control characters: sbatch refuses a CRLF, and a new line could pass for a directive. */
static void print_escaped(const char *word, FILE *out) {
    fputs("$'", out);
    for (const char *c = word; *c; c++)
        if (iscntrl((unsigned char)*c) || *c == '\'' || *c == '\\')
            fprintf(out, "\\%03o", (unsigned)*c);
        else
            fputc(*c, out);
    fputc('\'', out);
}

static void print_quoted(const char *word, FILE *out) {
    fputc('\'', out);
    for (const char *c = word; *c; c++)
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    fputc('\'', out);
}

void word_print(const char *word, FILE *out) {
    if (is_plain(word))
        fputs(word, out);
    else if (word_has_control(word))
        print_escaped(word, out);
    else
        print_quoted(word, out);
}

void words_print(char *const *words, FILE *out) {
    for (; *words; words++) {
        fputc(' ', out);
        word_print(*words, out);
    }
}
