package need

// MethodTag starts the segment of a [Web] need that contains a request's method. The request's fields follow it.
const MethodTag = "method:"
