# shellcheck shell=bash
# For scripts/setup: Debian 12's libssh2 is too old, so Debian 13's source package, with its security
# patches, is built as a static library in build/deps.

LIBSSH2_STAMP=$DEPS/share/libssh2/version

can_build_libssh2() { grep -qsx 'ID=debian' /etc/os-release && [[ -n $(debian_mirror) ]]; }

# apt checks the package's signature. It runs on a configuration of its own, in the current folder.
apt_for_libssh2() {
    apt-get -o "Dir::Etc::SourceList=$PWD/sources.list" -o "Dir::Etc::SourceParts=$PWD/none" \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o Acquire::Retries=3 "$@"
}

# Builds it, unless that of Debian's present version is there. Notices go to descriptor 3.
build_libssh2() (
    local work=$DEPS/src keyring=/usr/share/keyrings/debian-archive-keyring.gpg version
    local patch=$PWD/scripts/libssh2-bulk.patch
    rm -rf "$work"
    mkdir -p "$work"/{lists/partial,cache/archives/partial,none} "${LIBSSH2_STAMP%/*}"
    cd "$work" || exit
    echo "deb-src [signed-by=$keyring] $(debian_mirror) trixie main" >sources.list
    apt_for_libssh2 update && apt_for_libssh2 source --download-only libssh2 || exit
    version=$(echo libssh2_*.dsc)

    if ! grep -qsxF "$version" "$LIBSSH2_STAMP"; then
        say "building Debian 13's ${version%.dsc} in $DEPS" >&3
        dpkg-source -x "$version" libssh2 && cd libssh2 || exit
        if grep '  src/' "$patch" | sha256sum --check --status; then
            patch -p1 <"$patch" || exit
        else
            say "${patch##*/} is for another source and is left out, so large transfers will be slower" >&3
        fi
        ./configure --prefix="$DEPS" --disable-shared --with-pic --with-crypto=openssl --with-libz \
            --disable-examples-build --disable-docker-tests --disable-sshd-tests \
            CFLAGS='-O2 -g -fstack-protector-strong' CPPFLAGS=-D_FORTIFY_SOURCE=2 &&
            make -j"$JOBS" -C src install && make install-includeHEADERS install-pkgconfigDATA &&
            cp COPYING "${LIBSSH2_STAMP%/*}" || exit
        rm -f "$DEPS/../hclrun"
    fi
    echo "$version" >"$LIBSSH2_STAMP"
    rm -rf "$work"
)

provide_libssh2() {
    mkdir -p "$DEPS"
    build_libssh2 3>&1 >"$DEPS/libssh2.log" 2>&1 ||
        die "libssh2 could not be built: $(tail -n 15 "$DEPS/libssh2.log")"
}

# A static library gets no updates from the system, so Debian is asked once a week.
refresh_libssh2() {
    [[ -f $LIBSSH2_STAMP && -n $(find "$LIBSSH2_STAMP" -mtime +6) ]] || return 0
    build_libssh2 3>&1 >"$DEPS/libssh2.log" 2>&1 ||
        say "libssh2 could not be checked for updates; see $DEPS/libssh2.log"
}
