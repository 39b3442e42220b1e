/* Fortran reads 2,5 and 4,000 as two values each. Their writer may have meant one number, or a list
 * with a value for each of WRF's domains, each bubble or each tracer. */
#include "src/case/settings.h"
#include "src/io/numbers.h"

enum { GROUP_DIGITS = 3, MOST_NEST_RATIO = 10 };

/* Two neighbouring values that may have been meant as one number, with the mark between them. */
typedef struct parted_number {
    text_span text;   /* empty if there are no such two */
    bool may_be_list; /* they are two after all if another key lists as many bubbles or tracers */
} parted_number;

/* A whole number, and the leading digits of the value after it: 4 and 500 in 4,500.25. */
typedef struct number_pair {
    double before, after; /* without signs */
    ptrdiff_t digits;     /* of `after` */
    bool is_padded;       /* `after` has a leading zero, and `before` has none */
    bool has_point, has_exponent;
} number_pair;

static bool read_pair(text_span first, text_span second, number_pair *pair) {
    text_span digits = {second.first, second.first};
    while (digits.end < second.end && is_digit(*digits.end))
        digits.end++;
    int64_t before = 0, after = 0;
    if (!parse_whole(first, &before) || span_is_empty(digits) || !parse_whole(digits, &after))
        return false;
    const bool has_point = span_holds(second, '.');
    *pair = (number_pair){.before = fabs((double)before),
                          .after = (double)after,
                          .digits = digits.end - digits.first,
                          .is_padded = *digits.first == '0' && digits.end - digits.first > 1 &&
                                       !(*first.first == '0' && first.end - first.first > 1),
                          .has_point = has_point,
                          .has_exponent = !has_point && digits.end < second.end};
    return true;
}

/* Whether the comma separates thousands. As lists, 4,000 and 4,500 would be most unlikely. */
static bool has_thousands(const key_rule *rule, const number_pair *pair, bool stands_alone) {
    const double most = rule->flags & WHOLE ? 5.0 : 100.0;
    return pair->digits == GROUP_DIGITS && !pair->has_exponent && pair->before >= 1.0 &&
           (pair->is_padded || (stands_alone && pair->before < most));
}

/* Whether the second value is likely for a nest. A nest's spacing, viscosity or interval is its
 * parent's, or that divided by a whole number. */
static bool is_for_a_nest(const key_rule *rule, const number_pair *pair) {
    if (pair->has_exponent)
        return pair->before >= 10.0 || pair->before == 0.0;
    if (pair->after == pair->before || pair->after == 0.0)
        return true;
    const double ratio = pair->before / pair->after;
    if ((rule->flags & WHOLE) && ratio > 1.0 && ratio == floor(ratio))
        return true;
    if (pair->before < 10.0)
        return false;
    if (pair->digits >= GROUP_DIGITS)
        return true;
    if (rule->flags & WHOLE)
        return pair->digits > 1;
    return pair->digits > 1 && ratio < MOST_NEST_RATIO + 0.5 && fabs(ratio - round(ratio)) < 0.05;
}

/* Of the lists in &pileus, only the amplitudes are small; the others are lengths. */
static bool may_have_decimals(const key_rule *rule, const number_pair *pair) {
    if (pair->has_point)
        return false;
    if (!(rule->flags & LIST))
        return !is_for_a_nest(rule, pair);
    if (rule->most < 100.0)
        return true;
    return pair->has_exponent ? pair->before >= 1.0 && pair->before < 10.0
                              : pair->digits < GROUP_DIGITS;
}

/* Whether that one character is all that lies between value v and the next. */
static bool is_parted_by(const namelist_assignment *assignment, int v, char mark) {
    if (v < 0 || v + 1 >= assignment->count)
        return false;
    const char *end = assignment->values[v].text.end;
    return assignment->values[v + 1].text.first == end + 1 && *end == mark;
}

static parted_number judge_pair(const key_rule *rule, const namelist_assignment *assignment, int v,
                                bool is_single) {
    const text_span first = assignment->values[v].text, second = assignment->values[v + 1].text;
    const bool by_comma = is_parted_by(assignment, v, ',');
    const char mark = by_comma ? ',' : ' ';
    /* A number has one decimal comma at most, so 9,3,1 is a list. */
    const bool stands_alone = is_parted_by(assignment, v, mark) &&
                              !is_parted_by(assignment, v - 1, mark) &&
                              !is_parted_by(assignment, v + 1, mark);
    const text_span both = {first.first, second.end};
    number_pair pair;
    if (first.first == second.first || !read_pair(first, second, &pair))
        return (parted_number){0};
    if (has_thousands(rule, &pair, stands_alone) || (by_comma && is_single) ||
        (by_comma && (rule->flags & REAL) && pair.after > 0.0 &&
         (pair.is_padded || (pair.before == 0.0 && !(rule->flags & LIST)))))
        return (parted_number){both, strcmp(rule->name, "z_faces") == 0 && !pair.is_padded};
    if (by_comma && stands_alone && may_have_decimals(rule, &pair))
        return (parted_number){both, (rule->flags & LIST) != 0};
    /* A position along x or y may be hundreds of kilometres. */
    if (by_comma && stands_alone && (rule->flags & ACROSS) && pair.digits == GROUP_DIGITS &&
        pair.before >= 1.0 && pair.before < 1000.0)
        return (parted_number){both, true};
    return (parted_number){0};
}

static parted_number find_parted_number(const key_rule *rule, const namelist_assignment *assignment,
                                        bool is_single) {
    parted_number found = {0};
    if (!(rule->flags & (REAL | AMOUNT)) && !(is_single && (rule->flags & WHOLE)))
        return found;
    /* Of the values for WRF's domains, only the first is used. */
    const int pairs = rule->flags & LIST ? assignment->count - 1 : assignment->count > 1;
    for (int v = 0; v < pairs; v++) {
        const parted_number number = judge_pair(rule, assignment, v, is_single);
        if (!span_is_empty(number.text) && !number.may_be_list)
            return number;
        found = span_is_empty(found.text) ? number : found;
    }
    return found;
}

static void refuse_parted_number(const key_rule *rule, text_span number, int line,
                                 problem_list *problems) {
    const char *comma = span_find(number, ",");
    const bool may_be_two =
        comma && is_digit(comma[1]) && comma[1] != '0' && !takes_one_value(rule, line);
    problem_add(problems, line, "%s%s write %s, as the %s in %.*s makes two values%s", rule->name,
                takes_one_value(rule, line) ? " takes one value;" : ":",
                rule->flags & REAL ? "decimals with a point and nothing between thousands"
                                   : "a whole number with nothing between thousands",
                comma ? "comma" : "blank", SHOWN(number),
                may_be_two ? "; if two are meant, put a blank after the comma" : "");
}

bool has_right_count(setting *key, const namelist_assignment *assignment, problem_list *problems) {
    const key_rule *rule = key->rule;
    const bool is_single = takes_one_value(rule, assignment->line);
    const parted_number number = find_parted_number(rule, assignment, is_single);
    if (!span_is_empty(number.text) && !number.may_be_list) {
        refuse_parted_number(rule, number.text, assignment->line, problems);
        return false;
    }
    if (is_single && assignment->count > 0 && assignment->values[assignment->count - 1].index > 0) {
        problem_add(problems, assignment->line, "%s takes one value%s", rule->name,
                    rule->flags & TEXT ? "; put text in quotes" : "");
        return false;
    }
    if (number.may_be_list)
        key->doubted = number.text;
    return true;
}

/* Whether another key of the same family, such as bubble_*, clearly has as many values. */
static bool is_borne_out(const case_settings *settings, const setting *key) {
    const size_t stem = strcspn(key->rule->name, "_") + 1;
    for (const setting *other = settings->all; other < settings->all + KEY_COUNT; other++)
        if (strncmp(other->rule->name, key->rule->name, stem) == 0 && other->count == key->count &&
            span_is_empty(other->doubted))
            return true;
    return false;
}

void settle_parted_numbers(case_settings *settings) {
    for (setting *key = settings->all; key < settings->all + settings->keys.count; key++) {
        if (span_is_empty(key->doubted) || key->is_faulty)
            continue;
        key->is_faulty = !is_borne_out(settings, key) &&
                         !(key == &settings->z_faces && key->count == settings->e_vert.value);
        if (key->is_faulty)
            refuse_parted_number(key->rule, key->doubted, key->items[key->count - 1].source.line,
                                 &settings->problems);
        else if (key != &settings->z_faces)
            tell_notice(settings->problems.messages,
                        "%.*s in %s is read as two values, since another key has as many",
                        SHOWN(key->doubted), key->rule->name);
    }
}
