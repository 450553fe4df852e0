package git

// Address is that of the current branch's remote, or of origin. With neither, it is the checkout's own path.
func (r *Repo) Address() string {
	config, err := r.config()
	if err != nil {
		return r.Root
	}
	return r.ownAddress(config)
}
