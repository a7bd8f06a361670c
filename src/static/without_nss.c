/*
 * Only in the static binary, where the C library's own functions would load the modules of whatever
 * version the host has. libacl and libevent refer to these, for kinds of input that fortify never
 * gives them: it writes IDs as numbers, and resolves names with res_nquery().
 */
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <stddef.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
struct passwd *getpwnam(const char *name)
{
	return NULL;
}

struct group *getgrnam(const char *name)
{
	return NULL;
}

int getpwnam_r(const char *name, struct passwd *entry, char *buffer, size_t size,
	       struct passwd **found)
{
	*found = NULL;
	return 0;
}

int getgrnam_r(const char *name, struct group *entry, char *buffer, size_t size,
	       struct group **found)
{
	*found = NULL;
	return 0;
}

struct passwd *getpwuid(uid_t uid)
{
	return NULL;
}

struct group *getgrgid(gid_t gid)
{
	return NULL;
}

struct servent *getservbyname(const char *name, const char *protocol)
{
	return NULL;
}

struct protoent *getprotobynumber(int number)
{
	return NULL;
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
		struct addrinfo **found)
{
	return EAI_FAIL;
}

void freeaddrinfo(struct addrinfo *found)
{
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
