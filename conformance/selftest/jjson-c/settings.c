#include "settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Fault fault;
bool fault_aborts;
Style style;

static void unknown(const char *variable, const char *name) {
    fprintf(stderr, "unknown %s: %s\n", variable, name);
    exit(2);
}

static Fault find_fault(const char *name) {
#define NAME(name) [FAULT_##name] = #name,
    static const char *const identifiers[] = {TUNED_FAULTS(NAME) DEEP_FAULTS(NAME) DEEP_WRITER_FAULTS(NAME)};
    char wanted[64];
    snprintf(wanted, sizeof wanted, "%s", name);
    for (char *hyphen; (hyphen = strchr(wanted, '-'));) *hyphen = '_';
    for (size_t i = 0; i < sizeof identifiers / sizeof *identifiers; i++)
        if (identifiers[i] && !strcmp(identifiers[i], wanted)) return (Fault)i;
    unknown("FAULT", name);
    return NO_FAULT;
}

void read_settings(void) {
    const char *name = getenv("FAULT"), *aborts = getenv("FAULT_ABORTS"), *styles = getenv("STYLE");
    char words[128];
    if (name && *name) fault = find_fault(name);
    fault_aborts = fault && aborts && !strcmp(aborts, "1");
    snprintf(words, sizeof words, "%s", styles ? styles : "");
    for (char *word = strtok(words, ","); word; word = strtok(NULL, ",")) {
        if (!strcmp(word, "strict")) style.strict = true;
        else if (!strcmp(word, "lax")) style.lax = true;
        else if (!strcmp(word, "zeros")) style.zeros = true;
        else if (!strcmp(word, "junk")) style.junk = true;
        else if (!strcmp(word, "plain-zero")) style.plain_zero = true;
        else unknown("STYLE", word);
    }
}
