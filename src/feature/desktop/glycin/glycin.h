/* GTK's image library, glycin, decodes each image in a process that it expects to be confined. */
#pragma once

#include "base/error.h"

/* fortify's name inside, as the interpreter of the script that lies on each decoder. */
#define GLYCIN_CONFINER "/run/fortify/confine-decoder"

/* Runs DECODER with those ARGUMENTS, and with no right but to read the system's files. */
int glycin_become_decoder(const char *decoder, char *const *arguments, struct error *err);
