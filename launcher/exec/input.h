/* Reopens standard input through a read-only mount, so that /dev/stdin can't write to it. */
#pragma once

/*
 * Opens the regular file that `fd` holds once more, on a read-only mount that is attached nowhere.
 * Whoever has the result can seek and map, but can't write, truncate or chmod, whichever way they
 * reopen it. -1 if that can't be had: for a deleted file, or before Linux 5.12.
 */
int input_open_view(int fd);
