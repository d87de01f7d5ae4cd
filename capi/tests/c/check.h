// What the test programs share.

#define _GNU_SOURCE
#include <math.h>
#include <pmctop.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, pmctop_last_error()), _exit(1)))
#define OK(call) CHECK((call) == PMCTOP_OK)
#define SAYS(words) CHECK(strstr(pmctop_last_error(), words))
