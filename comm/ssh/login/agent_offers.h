/* Which of an agent's keys are offered to a server, and in what order. */
#ifndef HCLRUN_COMM_SSH_LOGIN_AGENT_OFFERS_H
#define HCLRUN_COMM_SSH_LOGIN_AGENT_OFFERS_H

#include "comm/ssh/login/key_offer.h"

/* Those that are named go first: by `agent_identity`, and then as identities. */
const KeyOffer *agent_offers(Agent *agent, const Credentials *credentials, size_t *count);

#endif
