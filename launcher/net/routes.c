#include "launcher/net/routes.h"

#include <linux/rtnetlink.h>

#include "launcher/net/address.h"
#include "launcher/net/wire.h"

enum {
	LOOPBACK_INDEX = 1 /* in every namespace */
};

/* Sends the header, then `body`, then one attribute. Every size is a multiple of 4. */
static int request(int netlink, uint16_t type, const struct iovec *body, uint16_t attribute,
		   const struct iovec *value)
{
	struct rtattr label = { (uint16_t)RTA_LENGTH(value->iov_len), attribute };
	struct nlmsghdr header = {
		.nlmsg_len = (uint32_t)NLMSG_LENGTH(body->iov_len + label.rta_len),
		.nlmsg_type = type,
		.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE | NLM_F_REPLACE,
	};
	struct iovec parts[] = {
		{ &header, sizeof(header) }, *body, { &label, sizeof(label) }, *value
	};
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} reply;

	if (sendmsg(netlink, &(struct msghdr){ .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) },
		    0) < 0 ||
	    recv(netlink, &reply, sizeof(reply), 0) != sizeof(reply))
		return -1;
	errno = -reply.result.error;
	return errno ? -1 : 0;
}

static int add_address(int netlink, union address address)
{
	bool v4 = address.any.sa_family == AF_INET;
	struct ifaddrmsg body = { .ifa_family = (uint8_t)address.any.sa_family,
				  .ifa_prefixlen = v4 ? 32 : 128,
				  .ifa_flags = IFA_F_NODAD,
				  .ifa_index = LOOPBACK_INDEX };
	struct iovec value = { &address.v6.sin6_addr, sizeof(address.v6.sin6_addr) };

	if (v4)
		value = (struct iovec){ &address.v4.sin_addr, sizeof(address.v4.sin_addr) };
	return request(netlink, RTM_NEWADDR, &(struct iovec){ &body, sizeof(body) }, IFA_LOCAL,
		       &value);
}

static int add_local_default(int netlink)
{
	struct rtmsg body = { .rtm_family = AF_INET,
			      .rtm_table = RT_TABLE_LOCAL,
			      .rtm_protocol = RTPROT_STATIC,
			      .rtm_scope = RT_SCOPE_HOST,
			      .rtm_type = RTN_LOCAL };
	uint32_t device = LOOPBACK_INDEX;

	return request(netlink, RTM_NEWROUTE, &(struct iovec){ &body, sizeof(body) }, RTA_OIF,
		       &(struct iovec){ &device, sizeof(device) });
}

/* With AI_ADDRCONFIG, getaddrinfo() leaves out a family that has only 127.0.0.1 or ::1. */
static int add_families(int netlink)
{
	/* Of the discard prefix, where no host lives. */
	union address v6 = { .v6 = { .sin6_family = AF_INET6,
				     .sin6_addr.s6_addr = { [0] = 1, [15] = 1 } } };

	/* This fails where IPv6 is turned off, and then nothing listens on ::1 either. */
	add_address(netlink, v6);
	return add_address(netlink, address_ipv4(HOSTS_START - 1, 0));
}

int routes_set(int netlink, const struct network_policy *policy, struct error *error)
{
	bool allowlist = policy->mode == NETWORK_ALLOWLIST;

	VEC_EACH (rule, &policy->allow) {
		union address address;

		if (allowlist && address_parse(rule->host, 0, &address) &&
		    address.any.sa_family == AF_INET6 && !address_is_loopback(&address) &&
		    add_address(netlink, address) < 0)
			return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
					   "can't give the sandbox the address %s", rule->host);
	}
	if (add_families(netlink) < 0 || (allowlist && add_local_default(netlink) < 0))
		return error_errno(error, ERROR_SANDBOX_UNAVAILABLE,
				   "can't set the sandbox's routes");
	return 0;
}
