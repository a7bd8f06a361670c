/* One directory that the file server shows. Failures return a negative errno. */
#pragma once

#include "base/refusal.h"
#include "feature/git/guard.h"
#include "proxy/served/served.h"

/*
 * A file that the kernel knows of. When the host puts another at its path, that gets a new node, so
 * what the command has opened or made never comes to mean a file of the host's.
 */
struct node {
	struct node *parent; /* NULL for the root, and for one that has lost its name. */
	char *name;
	uint64_t uses; /* By the kernel, by its children, and while it IS_OWN. */
	uint64_t inode;
	struct statx_timestamp birth;
	mode_t type;
	bool is_own; /* A draft or a git directory that the command has made. */
	int fd;	     /* While it is open. */
	bool is_writable;
	bool drops_writes;
	size_t open_count;
};

/* The submodules that the index of the git directory OWNER has had. */
struct known_gitlinks {
	const char *owner;
	text_list paths;
};

typedef LIST(struct volume *) volume_list;

struct volume {
	const volume_list *all;
	const struct git_guard *guard;
	const char *origin;
	struct refusal_channel *launcher;
	int top;
	int lock_note; /* For the "locked" file of each foreign worktree, and for stand-ins. */
	int empty;     /* A file. */
	struct fuse_session *session;
	struct node root;
	void *nodes;	    /* For tsearch(): those that have a name. */
	struct arena arena; /* For as long as it lives. */
	LIST(struct known_gitlinks) gitlinks;
	text_list remotes; /* Those that the command has added. */
	char *passed_path; /* The protected file that the process PASSED_FOR has last removed. */
	pid_t passed_for;
	void *stand_ins; /* For tsearch(). */
	size_t stand_in_count;
};

/* A name that a request is about. */
struct spot {
	struct arena arena;
	struct volume *volume;
	struct node *parent;
	const char *name;
	const char *path;
	int directory; /* The parent, on the host; -1 if that is a stand-in. */
	struct statx status;
	bool is_stand_in;
	struct node *node; /* NULL if nothing is there, or the kernel does not know of it. */
};

#define AUTO_SPOT __attribute__((cleanup(spot_close)))

/* nodes.c */
struct node *node_of(fuse_req_t request, fuse_ino_t number);
void node_release(struct volume *volume, struct node *node, uint64_t uses);
void node_set_own(struct volume *volume, struct node *node, bool is_own);
/* Gives it another name; or none, if PARENT is NULL. */
void node_move(struct volume *volume, struct node *node, struct node *parent, const char *name);
/* It stands for the file of this STATUS from now on. */
void node_become(struct node *node, const struct statx *status);
/* NULL if it has lost its name. */
const char *node_path(struct arena *arena, const struct volume *volume, const struct node *node);
/* The one that was last seen at PATH, or NULL. */
struct node *node_at(const struct volume *volume, const char *path);

/* Succeeds even if nothing is there. The mode in its status is 0 then. */
int spot_open(struct spot *spot, struct volume *volume, struct node *parent, const char *name);
/* The same for the NODE's own name. Fails if that is another file's by now. */
int spot_open_node(struct spot *spot, struct volume *volume, struct node *node);
int spot_look(struct spot *spot);
/* Gives it a node if it has none. The caller must have the kernel told of that. */
struct node *spot_hold(struct spot *spot);
void spot_close(struct spot *spot);
struct git_entry spot_entry(struct spot *spot, bool is_directory);
bool spot_is_lock_note(struct spot *spot);

/* reading.c */
extern const struct fuse_lowlevel_ops served_calls;
/* Answers with what is at SPOT, unless RESULT is a failure. FILE is NULL unless it was opened. */
void reply_entry(fuse_req_t request, struct spot *spot, int result, struct fuse_file_info *file);
void reply_status(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file);
/* Takes FD over. */
void node_open(struct node *node, int fd, bool is_writable);

/* writing.c */
void serve_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
		  struct fuse_file_info *file);
void serve_write(fuse_req_t request, fuse_ino_t number, const char *bytes, size_t size,
		 off_t offset, struct fuse_file_info *file);
void serve_setattr(fuse_req_t request, fuse_ino_t number, struct stat *wanted, int fields,
		   struct fuse_file_info *file);
/* Puts a new file at SPOT, for which the NODE then stands. FLAGS are for renameat2(). */
int replace(struct spot *spot, struct node *node, mode_t mode, struct bytes bytes,
	    unsigned int flags);
int may_write(struct spot *spot, const struct git_entry *entry);

/* names.c */
void serve_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode);
void serve_symlink(fuse_req_t request, const char *text, fuse_ino_t parent, const char *name);
void serve_unlink(fuse_req_t request, fuse_ino_t parent, const char *name);
void serve_rmdir(fuse_req_t request, fuse_ino_t parent, const char *name);
void serve_rename(fuse_req_t request, fuse_ino_t parent, const char *name, fuse_ino_t new_parent,
		  const char *new_name, unsigned int flags);
void remove_drafts(struct volume *volume);

/* passing.c */
/* Whether the refused removal of the file at SPOT is to look done to that PROCESS. */
bool passing_begins(struct spot *spot, pid_t process);
/* Whether it looks so now. */
bool passing_is_due(struct spot *spot, pid_t process);
/* Whether the absent SPOT has become a stand-in of that type and MODE. */
bool passing_adds(struct spot *spot, mode_t mode);
/* For a SPOT at which the host has nothing. */
void passing_show_stand_in(struct spot *spot);
/* Holds and opens a node for SPOT that stands for no file. */
int passing_create(struct spot *spot);

/* judging.c */
/* These tell the user, and return -EPERM. */
int refuse(struct spot *spot, const struct git_entry *entry);
int refuse_removal(struct spot *spot);
/* Whether the file at SPOT may come to hold *BYTES, which become what the host is to get. */
int judge(struct spot *spot, const struct git_entry *entry, struct bytes *bytes);
/* All of the file that is open as FD, as the command has written it. */
int read_whole(struct arena *arena, int fd, enum git_content content, struct bytes *bytes);

/* loose.c: whether SPOT is the place of a loose object that a pack of its repository holds. */
int loose_is_packed(struct spot *spot);

/* packs.c */
bool packs_is_index(const struct spot *spot);
/* Gives the draft of an index its name on the host. The second undoes that, for a listing. */
void packs_divert_draft(struct spot *spot);
const char *packs_shown_name(struct arena *arena, const struct node *parent, const char *name);
/* Has the launcher make the INDEX, which is absent, from the pack beside it. */
int packs_have_indexed(struct spot *index);
