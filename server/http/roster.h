/* The open connections, and the limits that keep room among them for a new client.
 *
 * Fewer requests are answered at once than there are connections, and fewer of those are event
 * streams. So when connections run out some are only waiting for a request, and the one that has
 * waited longest makes way. Clients that say nothing, or say it slowly, can then lock nobody out.
 *
 * Any thread may call these. The lock is never held while taking another.
 */
#ifndef HTTP_ROSTER_H
#define HTTP_ROSTER_H

#include "http/response.h"

typedef struct roster roster;
typedef struct roster_entry roster_entry;

roster *roster_new(void);
void roster_free(roster *all); /* once every entry has left */

/* How many connections may be open, with those that were told to make way and have yet to close. */
unsigned roster_capacity(const roster *all);

/* The socket must stay open until roster_leave. */
roster_entry *roster_join(roster *all, int fd);
void roster_leave(roster *all, roster_entry *entry);

/* These return NULL if there is room, and otherwise the response that says so. */
response *roster_begin_answer(roster *all, roster_entry *entry);
response *roster_begin_stream(roster *all, roster_entry *entry);

/* The connection waits for a request again. */
void roster_end_answer(roster *all, roster_entry *entry);

#endif
