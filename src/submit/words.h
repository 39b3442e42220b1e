/* A list of words that ends in NULL, as exec takes it, and how to write a word into a script. */
#ifndef SUBMIT_WORDS_H
#define SUBMIT_WORDS_H

#include <stdbool.h>
#include <stdio.h>

#include "base/status.h"

enum { MOST_WORDS = 1024 };

typedef struct word_list {
    char *word[MOST_WORDS + 1]; /* its own copies */
    int count;
} word_list;

pileus_status words_add(word_list *list, pileus_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
pileus_status words_add_all(word_list *list, char *const *words, pileus_error *error);
void words_free(word_list *list);

/* Whether it has a newline, or another character that cannot be shown on a line. */
bool word_has_control(const char *word);

/* Quoted, if need be, so that bash reads it back as it is. It never takes more than one line. */
void word_print(const char *word, FILE *out);

/* Each with a space before it. */
void words_print(char *const *words, FILE *out);

#endif
