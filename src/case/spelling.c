#include "src/case/spelling.h"

#include "base/common.h"

enum { LONGEST_SPELT = 48 };

static bool is_same_letter(char typed, char lower) {
    return (is_letter(typed) ? typed | ('a' - 'A') : typed) == lower;
}

/* Insertions, deletions, changes and swaps of neighbours (Damerau, 1964). */
static int count_edits(const char *typed, int rows, const char *word, int columns) {
    int edits[LONGEST_SPELT + 1][LONGEST_SPELT + 1] = {0};
    for (int i = 0; i <= rows; i++)
        for (int j = 0; j <= columns; j++) {
            int least = i + j;
            if (i > 0 && j > 0)
                least = LESSER(LESSER(edits[i - 1][j], edits[i][j - 1]) + 1,
                               edits[i - 1][j - 1] + !is_same_letter(typed[i - 1], word[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(typed[i - 1], word[j - 2]) &&
                is_same_letter(typed[i - 2], word[j - 1]))
                least = LESSER(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    return edits[rows][columns];
}

void spelling_offer(spelling *guess, const char *word) {
    const int typed = (int)span_length(guess->typed), length = (int)strlen(word);
    if (typed > LONGEST_SPELT || length > LONGEST_SPELT)
        return;
    const int edits = count_edits(guess->typed.first, typed, word, length);
    if (edits <= (GREATER(typed, length) + 2) / 3 && (!guess->best || edits < guess->edits)) {
        guess->best = word;
        guess->edits = edits;
    }
}
