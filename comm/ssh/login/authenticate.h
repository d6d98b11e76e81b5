/* Offers a hop's credentials to a server that has proved its key. */
#ifndef HCLRUN_COMM_SSH_LOGIN_AUTHENTICATE_H
#define HCLRUN_COMM_SSH_LOGIN_AUTHENTICATE_H

#include "comm/ssh/login/login.h"

/* After login_begin. Fails with COMM_LOGIN. */
bool authenticate(Login *login);

#endif
