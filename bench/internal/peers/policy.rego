package authz

default allow := false

# One lookup for each prefix of the path, whatever the number of grants.
allow if {
	by_prefix := data.grants[input.agent]
	some last, _ in input.path
	grant := by_prefix[concat("/", array.slice(input.path, 0, last + 1))]
	grant.actions[input.action]
	grant.purpose == input.purpose
	time.now_ns() < grant.expires
}
