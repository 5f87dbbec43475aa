package need

// PassSecret is the action of loading a secret file into one program's environment, as --env-file does.
// Its need is in [Shell], and has the [ReadSecret] need of the file among its IndirectNeeds.
const PassSecret = "pass-secret"
