#include "tool/import/importer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void import_remark(struct importer *importer, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!text_find(importer->remarks, text))
		LIST_ADD(importer->arena, *importer->remarks, arena_text(importer->arena, text));
}

int import_add(struct importer *importer, enum option_id id, const char *text)
{
	POLICY_EACH(setting, importer->policy, id)
		if (id != OPTION_ENV && text_equal(setting->text, text))
			return 0;
	return policy_add(importer->policy, id, text, NULL, importer->err);
}

int import_add_all(struct importer *importer, enum option_id id, const text_list *texts)
{
	LIST_EACH(text, *texts)
		TRY(import_add(importer, id, *text));
	return 0;
}

void import_list(struct importer *importer, text_list *list, const char *words)
{
	const text_list pieces = text_split(importer->arena, words, ",");

	LIST_EACH(piece, pieces)
		LIST_ADD(importer->arena, *list, *piece);
}
