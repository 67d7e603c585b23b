/*
 * What the launcher tells the gateway, in a file on descriptor 0: records that start with a tag and
 * end in a NUL. The gateway answers on descriptor 1 with WIRE_DONE or WIRE_FAULT, and ends when
 * that closes. Both come from one build.
 */
#pragma once

/* Inside. */
#define SETUP_TRUST_DIRECTORY "/.pinwrap/trust"

/* The sandbox's files, which the gateway fills. */
enum trust_list {
	TRUST_BUNDLE, /* the host's roots, the others, and the run's authority, as PEM */
	TRUST_EXTRA,  /* the same without the host's roots */
	TRUST_JAVA,   /* the bundle as a Java key store */
	TRUST_FILE_COUNT,
};

enum setup_tag {
	SETUP_VERSION = 'V',
	SETUP_CHANNEL = 'C', /* the descriptor on which the network helper hands over connections */
	SETUP_TRUST_FILE = 'F', /* a descriptor; one for each of the above, in order */
	SETUP_OTHER_ROOTS =
		'R', /* a file that the sandbox would have trusted, and the host need not */
	/* The first starts a credential, and the others belong to it. */
	SETUP_NAME = 'n',
	SETUP_PLACEHOLDER = 'p',
	SETUP_VALUE = 'v',
	SETUP_HEADER = 'h',
	SETUP_TLS_HOST = 't', /* "PORT HOST", as is the next */
	SETUP_PLAIN_HOST = 'c',
	SETUP_PATH = '+',
	SETUP_EXCEPTION = '-',
};
