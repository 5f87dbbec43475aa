package need

// OnTarget starts the segment of a [Shell] need that names the cluster, cloud project or account
// that the program takes from its state files.
const OnTarget = Implied + "on "
