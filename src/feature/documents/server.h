/*
 * The helper that serves one directory with documents in it. A document's name leads to the host's
 * file, as do those of a database's journals. Every other name leads to the directory that the
 * sandbox had there before, so no name that the command chooses is ever used on the host. Failures
 * return a negative errno.
 */
#pragma once

#include <errno.h>

#include "base/fd.h"
#include "feature/documents/documents.h"
#include "proxy/served/served.h"

/* A file that the kernel knows of. */
struct inode {
	struct inode_key {
		uint64_t mount, device, inode;
	} key;
	uint64_t shown_inode; /* It stays when the node comes to stand for another file. */
	uint64_t uses;
	int path; /* Opened with O_PATH. */
	int fd;	  /* While the command has it open. */
	size_t open_count, writer_count;
	uint64_t newest_writer;	   /* Its handle. */
	struct document *document; /* NULL unless it is a version of one. */
	const char *index;	   /* For a database's log: the name of its index on the host. */
	int claim;		   /* That, while it is locked; otherwise -1. */
};

struct document {
	const char *name;
	bool is_database;
	int removed; /* The host's file, if the command has removed its name; otherwise -1. */
	/* What the command is writing from the start. The host gets it when it is whole. */
	struct draft {
		struct inode *node; /* NULL if there is none. */
		char name[NAME_MAX + 1];
		pid_t writer;
		uint64_t handle; /* The draft ends when this is closed. */
		int emptied; /* The host's file, opened with O_PATH; -1 if the command has made a
				new one. */
		bool is_cut_short;
	} draft;
};

/* Its root directory is a copy of /proc. */
extern struct server {
	struct arena arena;
	struct inode top; /* The sandbox's own directory. */
	int host;	  /* The host's. */
	int launcher;
	struct fuse_session *session;
	bool writes;
	LIST(struct document *) documents;
} server;

static inline int or_errno(int result)
{
	return result >= 0 ? result : errno > 0 ? -errno : -EIO;
}

/* inodes.c */
/* As fd_link(), from the server's root. */
struct fd_link own_link(int fd);
struct inode *inode_of(fuse_ino_t number);
/* Takes FD over, which may be -1 with errno set. *NODE gets one more use. */
int inode_hold(int fd, struct inode **node);
void inode_release(struct inode **node);
void inode_forget(struct inode *node, uint64_t uses);
/* From now on it stands for the file that is open as FD, also to those who have it open. */
int inode_become(struct inode *node, int fd);
int inode_status(const struct inode *node, struct stat *status);
/* Opens what the descriptor PATH refers to. */
int reopen(int path, int flags);

#define AUTO_INODE __attribute__((cleanup(inode_release)))

/* calls.c */
extern const struct fuse_lowlevel_ops document_calls;

/* saving.c */
/* The host's regular file of that NAME, opened with O_PATH. */
int open_host(const char *name, struct stat *status);
/* NULL unless NAME in the directory PARENT is a document's. */
struct document *document_at(const struct inode *parent, const char *name);
int document_add(const char *name);
int document_find(struct document *document, struct inode **node);
/* The host's file gets what NODE holds, and NODE then stands for that. */
int document_save(struct document *document, struct inode *node);
/* Copies NODE, and returns the copy open. That is NAME in the directory PARENT, which it replaces.
 */
int document_back_up(const struct inode *node, const struct inode *parent, const char *name);
/* The name is gone for the command. The host keeps its file. */
int document_remove(struct document *document);

/* For the process WRITER, which makes the document anew. Returns the draft open. */
int draft_create(struct document *document, mode_t mode, pid_t writer, struct inode **node);
/* Whether NODE, which WRITER wants empty through that HANDLE, has become a draft instead. */
bool draft_replaces(struct inode *node, pid_t writer, uint64_t handle);
/* NULL unless NODE is one. */
struct draft *draft_of(const struct inode *node);
/* The rest are for a NODE that is one. The process CLOSER has closed a descriptor of its handle. */
int draft_flush(struct inode *node, pid_t closer);
/* Unless it IS_WHOLE, the host keeps the file that it has. */
void draft_end(struct inode *node, bool is_whole);

/* journals.c */
/* Whether the host's file of that NAME is a database. */
bool journals_are_kept_by(const char *name);
text_list journal_names(struct arena *arena, const struct document *document);
/* Whether NAME in the directory PARENT leads to the host, as a journal's. The rest are for those.
 */
bool journal_at(const struct inode *parent, const char *name);
int journal_find(const char *name, struct inode **node);
void journal_note(struct inode *node, const char *name);
int journal_remove(const char *name);
/* Before any NODE is opened. It fails for a log that a program outside is using. */
int journal_claim(struct inode *node);

/* locks.c */
void serve_getlk(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file,
		 struct flock *range);
void serve_setlk(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file,
		 struct flock *range, int waits);
void serve_flock(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file, int operation);
/* Gives up those of the process that closes FILE; or, if that IS_RELEASED, all taken through it. */
void locks_drop(const struct inode *node, const struct fuse_file_info *file, bool is_released);
bool locks_are_on(const struct inode *node);
/* Tries again for those who wait. Returns whether any still do. */
bool locks_retry(void);
