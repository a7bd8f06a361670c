/* For the parts of a filter that are written by hand. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* The lower half, which is all that the kernel reads of an ID, a mode or flags. */
#define ARGUMENT(index)                                                                            \
	(offsetof(struct seccomp_data, args) + (index) * sizeof(uint64_t) +                        \
	 (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) * sizeof(uint32_t))
#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define IF_EQUAL(value, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, then, otherwise)
#define IF_ANY_BIT(bits, then, otherwise)                                                          \
	BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, then, otherwise)
