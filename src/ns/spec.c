#include "ns/spec.h"

#include "base/text.h"

static void code_mount_details(struct codec *codec, struct mount_op *op)
{
	switch (op->kind) {
	case MOUNT_BIND:
	case MOUNT_IMAGE:
		codec_text(codec, &op->bind.source);
		codec_flag(codec, &op->bind.devices);
		codec_flag(codec, &op->bind.is_private);
		codec_flag(codec, &op->bind.is_scratch);
		codec_flag(codec, &op->bind.is_guard);
		CODE(codec, op->bind.served_as);
		codec_text(codec, &op->bind.layers);
		codec_text(codec, &op->bind.own_layer);
		codec_texts(codec, &op->bind.lowers);
		codec_flag(codec, &op->bind.is_unpacked);
		codec_flag(codec, &op->bind.has_view);
		codec_texts(codec, &op->bind.mount_points);
		codec_flag(codec, &op->bind.is_opened_by_root);
		codec_flag(codec, &op->bind.id_mapped);
		CODE(codec, op->bind.owner);
		CODE(codec, op->bind.group);
		return;
	case MOUNT_TMPFS:
	case MOUNT_EXPORT:
		CODE(codec, op->tmpfs.mode);
		codec_flag(codec, &op->tmpfs.is_stand_in);
		CODE(codec, op->tmpfs.view_count);
		return;
	case MOUNT_IMPORT:
		CODE(codec, op->import.number);
		codec->is_broken |= op->import.number >= MOST_IMPORTS;
		return;
	case MOUNT_FILE:
		codec_blob(codec, &op->file.bytes, &op->file.size);
		CODE(codec, op->file.mode);
		CODE(codec, op->file.live);
		codec_text(codec, &op->file.original);
		return;
	case MOUNT_SYMLINK:
		codec_text(codec, &op->link.text);
		return;
	case MOUNT_LISTENER:
		CODE(codec, op->listener.server);
		return;
	case MOUNT_READ_ONLY:
	case MOUNT_HIDDEN:
	case MOUNT_BLOCKED_PROGRAM:
	case MOUNT_PASSAGE:
	case MOUNT_PIN:
		codec_text(codec, &op->cover.host_path);
		codec_flag(codec, &op->cover.is_optional);
		codec_flag(codec, &op->cover.is_absent);
		codec_flag(codec, &op->cover.is_masked);
		codec_flag(codec, &op->cover.needs_parent);
		codec_flag(codec, &op->cover.is_listable);
		codec_text(codec, &op->cover.placeholder);
		codec_text(codec, &op->cover.link);
		codec_text(codec, &op->cover.hidden_rest);
		return;
	case MOUNT_DIRECTORY:
	case MOUNT_PROC:
	case MOUNT_DEVPTS:
	case MOUNT_MQUEUE:
	case MOUNT_BAN:
		return;
	}
	codec->is_broken = true;
}

void spec_code_mounts(struct codec *codec, mount_list *mounts)
{
	CODE_LENGTH(codec, *mounts);
	LIST_EACH(op, *mounts) {
		CODE(codec, op->kind);
		CODE(codec, op->rank);
		codec_text(codec, &op->target);
		codec_text(codec, &op->origin);
		CODE(codec, op->cause);
		codec_flag(codec, &op->read_only);
		codec_flag(codec, &op->is_directory);
		CODE(codec, op->upkeep);
		codec_flag(codec, &op->keeps_place);
		codec_flag(codec, &op->is_carried);
		codec_flag(codec, &op->allows_sockets);
		codec_flag(codec, &op->is_diverted);
		codec_flag(codec, &op->has_marked_place);
		codec_flag(codec, &op->marks_parent);
		code_mount_details(codec, op);
	}
}

static void code_confinement(struct codec *codec, struct spec *spec)
{
	CODE(codec, spec->filter);
	codec->is_broken |= spec->filter >= FILTER_VARIANTS;
	CODE_LIST(codec, spec->calls.allowed);
	CODE_LIST(codec, spec->calls.denied);
	CODE(codec, spec->calls.allowed_families);
	CODE(codec, spec->calls.denied_families);
	codec_flag(codec, &spec->calls.chown.ignores_all);
	codec_flag(codec, &spec->calls.chown.refuses_others);
	CODE(codec, spec->calls.chown.uid);
	CODE(codec, spec->calls.chown.gid);
	CODE_LIST(codec, spec->calls.chown.groups);
	CODE(codec, spec->calls.modes.refused);
	codec_flag(codec, &spec->calls.modes.keeps_openat2);
	CODE(codec, spec->landlock);
	codec->is_broken |= spec->landlock.seals >= SEAL_VARIANTS;
	CODE(codec, spec->watch);
}

static void code_limits(struct codec *codec, struct spec_limits *limits)
{
	CODE(codec, limits->whole);
	CODE(codec, limits->linger_ms);
	CODE(codec, limits->tmpfs_size);
	CODE(codec, limits->processes);
	CODE(codec, limits->measured_disk_bytes);
	codec_flag(codec, &limits->has_memory_cgroup);
	CODE(codec, limits->processor_thousandths);
	codec_text(codec, &limits->processes_origin);
}

static void code_command(struct codec *codec, struct spec_command *command)
{
	codec_texts(codec, &command->words);
	codec_texts(codec, &command->environment);
	codec_text(codec, &command->directory);
	codec_text(codec, &command->directory_origin);
	CODE_LIST(codec, command->kept_fds);
	CODE(codec, command->umask);
	CODE(codec, command->first_pid);
	codec_flag(codec, &command->new_session);
	codec_flag(codec, &command->is_absent);
}

void spec_code(struct codec *codec, void *value)
{
	struct spec *spec = value;

	CODE(codec, spec->ids.mapping);
	CODE(codec, spec->ids.uid);
	CODE(codec, spec->ids.gid);
	codec_text(codec, &spec->ids.origin);
	codec_flag(codec, &spec->ids.has_range);
	codec_flag(codec, &spec->ids.is_system);
	spec_code_mounts(codec, &spec->mounts);
	codec_text(codec, &spec->hostname);
	codec_text(codec, &spec->guard_origin);
	code_confinement(codec, spec);
	code_limits(codec, &spec->limits);
	code_command(codec, &spec->command);
	codec_flag(codec, &spec->host_network);
	codec_flag(codec, &spec->has_network_agent);
	codec_flag(codec, &spec->has_file_server);
	codec_flag(codec, &spec->lends_network);
	codec_flag(codec, &spec->shows_loopback);
	codec_flag(codec, &spec->announces_commands);
	codec_flag(codec, &spec->checks_access);
	codec_flag(codec, &spec->waits);
	codec_flag(codec, &spec->shows_command);
	codec_flag(codec, &spec->lends_namespace);
	codec_flag(codec, &spec->reports_usage);
}

const char *spec_variable(const struct spec *spec, const char *name)
{
	LIST_EACH(entry, spec->command.environment) {
		const char *rest = text_after(*entry, name);

		if (rest && *rest == '=')
			return rest + 1;
	}
	return NULL;
}
