if [ ! -d "$OAC_VOLUME/checkout" ]; then
  rm -rf "$OAC_VOLUME/clone"
  with_login git clone --quiet --no-checkout -- "${repository:?set OAC_REPOSITORY to the address of the project}" "$OAC_VOLUME/clone"
  if git -C "$OAC_VOLUME/clone" show-ref --quiet "refs/remotes/origin/$branch"; then
    echo "The run's state is gone, but $branch shows that it was begun. It is not begun again." >&2
    exit 1
  fi
  git -C "$OAC_VOLUME/clone" checkout --quiet -B "$base" "$commit"
  mv "$OAC_VOLUME/clone" "$OAC_VOLUME/checkout"
fi
