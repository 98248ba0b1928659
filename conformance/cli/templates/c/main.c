// A wireproof adapter for a @FORMAT@ library. Add your library's files or flags to the first command:
//
//     cc -O2 -o adapter/adapter adapter/main.c
//     wireproof run @RUN@ -- adapter/adapter

#include "wireproof.h"

// ==== YOUR CODE BEGINS ====

static const char NAME[] = "my-library";
static const char VERSION[] = "0.0";

// @OPS@
//
// Each function writes its result with wp_hex, wp_string and the others in wireproof.h, or nothing.
// Call wp_reject if the library refuses, and wp_unsupported if it has no way to take the request.
//
// static void op_@OP@(const wp_request *request, wp_reply *reply) {
//     const char *error = my_library_@OP@(@INPUT@);
//     if (error) wp_reject(reply, error);
// }

static const wp_op OPS[] = {
    // {"@OP@", op_@OP@},
    {NULL, NULL},
};

// ==== YOUR CODE ENDS ====

int main(void) {
    if (!OPS[0].name) fprintf(stderr, "Add an op to OPS in %s, under YOUR CODE BEGINS.\n", __FILE__);
    return wp_serve(NAME, VERSION, OPS);
}
