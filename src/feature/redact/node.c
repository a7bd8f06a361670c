#include "feature/redact/node.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define SPACES " \t\f\v\r\n"

struct node *node_add(struct arena *arena, struct node *parent, struct node node)
{
	struct node *added = arena_alloc(arena, sizeof(*added));

	*added = node;
	LIST_ADD(arena, parent->children, added);
	return added;
}

struct node *node_find(const struct node *parent, const char *key)
{
	LIST_EACH(child, parent->children)
		if (text_equal((*child)->key, key))
			return *child;
	return NULL;
}

bool node_has_children(const struct node *node)
{
	return node->kind == NODE_TABLE || node->kind == NODE_LIST;
}

int reader_fail(struct reader *reader, const char *problem)
{
	size_t line = 1;

	for (const char *byte = reader->bytes; byte < reader->at; byte++)
		line += *byte == '\n';
	return error_set(reader->err, EINVAL, "line %zu: %s", line, problem);
}

/* It stops at the end of the line that it gives, so that a failure names that one. */
const char *reader_line(struct reader *reader)
{
	const char *start = reader->at;

	if (start > reader->bytes && *start)
		start += text_after(start, "\r\n") ? 2 : 1;
	else if (start == reader->bytes)
		start += strspn(start, "\r\n");
	reader->at = start + strcspn(start, "\r\n");
	return *start ? arena_copy(reader->arena, start, (size_t)(reader->at - start)) : NULL;
}

const char *syntax_trim(struct arena *arena, const char *text, size_t length)
{
	return text_trim(arena, text, length, SPACES);
}

const char *syntax_cut_comment(struct arena *arena, const char *line)
{
	const char *end = line;

	for (; *end; end++) {
		const bool starts_word = end == line || strchr(" \t", end[-1]);
		const char *closing = strchr("\"'", *end) && (starts_word || end[-1] == '=')
					      ? strchr(end + 1, *end)
					      : NULL;

		if (closing)
			end = closing;
		else if (starts_word && strchr("#;", *end))
			break;
	}
	return syntax_trim(arena, line, (size_t)(end - line));
}

size_t syntax_string_length(const char *text)
{
	for (size_t i = 1; *text == '"' && text[i] && text[i] != '\n'; i++) {
		if (text[i] == '"')
			return i + 1;
		i += text[i] == '\\' && text[i + 1];
	}
	return 0;
}

/* A NUL would end the text, and keep the rest from being judged. */
static char *put_utf8(char *end, unsigned long code)
{
	const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	if (following == 0)
		*end++ = (char)(code ? code : ' ');
	else
		*end++ = (char)((0xff80 >> following) | ((code >> (6 * following)) & 0x3f));
	for (int i = following; i-- > 0;)
		*end++ = (char)(0x80 | ((code >> (6 * i)) & 0x3f));
	return end;
}

const char *syntax_unescape(struct arena *arena, const char *text, size_t length)
{
	static const char letters[] = "btnfr";
	char *plain = arena_alloc(arena, length + 1);
	char *end = plain;

	for (text = arena_copy(arena, text, length); *text;) {
		if (*text++ != '\\') {
			*end++ = text[-1];
			continue;
		}

		const size_t digits = *text == 'u' ? 4 : *text == 'U' ? 8 : 0;
		const char *code =
			digits ? arena_copy(arena, text + 1, strnlen(text + 1, digits)) : "";
		const char *letter = strchr(letters, *text);

		if (strchr("\r\n", text[strspn(text, " \t")])) {
			text += strspn(text, SPACES);
		} else if (digits && strspn(code, TEXT_DIGITS "abcdefABCDEF") == digits) {
			end = put_utf8(end, strtoul(code, NULL, 16));
			text += 1 + digits;
		} else {
			*end++ = (char)(letter ? "\b\t\n\f\r"[letter - letters] : *text);
			text++;
		}
	}
	return plain;
}

void syntax_write_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++) {
		if (*text == '\n')
			fputs("\\n", out);
		else if ((unsigned char)*text < ' ' || *text == '\x7f')
			fprintf(out, "\\u%04x", *text);
		else
			fprintf(out, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
	}
	fputc('"', out);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void syntax_write_inline(FILE *out, const struct node *node,
			 void (*write_key)(FILE *out, const char *key))
{
	if (node->key)
		write_key(out, node->key);
	if (node->spelling) {
		fputs(node->spelling, out);
	} else if (node->kind == NODE_VALUE) {
		syntax_write_string(out, node->text);
	} else {
		fputc(node->kind == NODE_LIST ? '[' : '{', out);
		LIST_EACH(child, node->children) {
			fputs(child == node->children.items ? "" : ", ", out);
			syntax_write_inline(out, *child, write_key);
		}
		fputc(node->kind == NODE_LIST ? ']' : '}', out);
	}
}
