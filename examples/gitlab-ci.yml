# For .gitlab-ci.yml in your project. Unless the image has fortify, set the CI/CD variable
# FORTIFY_REPOSITORY to where it can be cloned from, and FORTIFY_REVISION to a commit.
test:
  image: buildpack-deps:bookworm
  variables:
    # The hosts that the step may reach, as for --allow-host, with spaces between them.
    FORTIFY_HOSTS: ''
    # To run it as root in a copy of an image, such as debian:13. That needs user namespaces.
    FORTIFY_IMAGE: ''
  before_script:
    - |
      if ! command -v fortify; then
        fortify_source=$(mktemp -d)
        git clone -q "${FORTIFY_REPOSITORY:?}" "$fortify_source"
        git -C "$fortify_source" checkout -q "${FORTIFY_REVISION:?}"
        "$fortify_source/scripts/install-packages" build ${FORTIFY_IMAGE:+images}
        make -s -j"$(nproc)" -C "$fortify_source" install PREFIX="$fortify_source/installed"
        PATH=$fortify_source/installed/bin:$PATH
      fi
  script:
    # It can write only to the checkout, less git's hooks and settings, and gets none of the job's variables but CI.
    - |
      set -f -- ${FORTIFY_IMAGE:+"--image=$FORTIFY_IMAGE"}
      for host in $FORTIFY_HOSTS; do set -- "$@" "--allow-host=$host"; done
      set +f
    - fortify exec --engine auto --rw . --protect-git --timeout 10m --env CI "$@" -- make check
