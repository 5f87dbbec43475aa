package table

import (
	"slices"
	"strings"
)

// Lists of environment variables, as patterns for [MatchesAny].
var (
	// ignoredVariables change how a program prints or how hard it works, whatever their value.
	ignoredVariables = []string{
		"NO_COLOR", "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "TERM", "COLUMNS", "LINES", "CI",
		"TZ", "LANG", "LANGUAGE", "LC_*", "DEBUG", "VERBOSE", "LOG_LEVEL", "GOOS", "GOARCH", "GOARM", "GOAMD64",
		"CGO_ENABLED", "GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOTRACEBACK", "GOEXPERIMENT", "GO111MODULE",
		"RUST_LOG", "RUST_BACKTRACE", "RUST_TEST_THREADS", "CARGO_TERM_COLOR", "CARGO_INCREMENTAL",
		"CARGO_BUILD_JOBS", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED", "PYTHONIOENCODING",
		"PYTHONUTF8", "PYTHONFAULTHANDLER", "NODE_NO_WARNINGS", "NODE_DISABLE_COLORS", "NEXT_TELEMETRY_DISABLED",
		"DO_NOT_TRACK", "DOCKER_BUILDKIT", "BUILDKIT_PROGRESS", "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS",
		"GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "GIT_MERGE_AUTOEDIT", "GH_NO_UPDATE_NOTIFIER",
		"GH_PROMPT_DISABLED", "DEBIAN_FRONTEND", "HOMEBREW_NO_AUTO_UPDATE", "OMP_NUM_THREADS", "TF_IN_AUTOMATION",
		"RTK_DISABLED",
	}
	ignoredAssignments = []string{
		"PAGER=cat", "PAGER=", "GIT_PAGER=cat", "GIT_PAGER=", "GH_PAGER=cat", "GH_PAGER=", "AWS_PAGER=",
		"MANPAGER=cat", "GIT_EDITOR=true", "GIT_EDITOR=:", "EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"GIT_SEQUENCE_EDITOR=:", "NODE_ENV=test", "NODE_ENV=development", "RAILS_ENV=test", "MIX_ENV=test",
		"GOWORK=off", "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=", "GOFLAGS=-mod=mod", "GOFLAGS=-mod=readonly",
		"GOFLAGS=-mod=vendor", "GOFLAGS=-buildvcs=false", "PYTHONPATH=.", "PYTHONPATH=src", "PYTHONPATH=./src",
		"PYTHONPATH=src:.", "PYTHONPATH=.:src", "RACK_ENV=test", "APP_ENV=test", "APP_ENV=testing",
		"RUSTFLAGS=-D warnings", "RUSTFLAGS=-Dwarnings", "RUSTDOCFLAGS=-D warnings", "RUSTDOCFLAGS=-Dwarnings",
	}
	// cacheVariables name a directory that a tool fills.
	cacheVariables = []string{
		"GOCACHE", "GOMODCACHE", "GOTMPDIR", "GOLANGCI_LINT_CACHE", "STATICCHECK_CACHE", "CARGO_TARGET_DIR",
		"UV_CACHE_DIR", "PIP_CACHE_DIR", "RUFF_CACHE_DIR", "MYPY_CACHE_DIR", "npm_config_cache",
	}
	// loaderVariables decide which code any program runs.
	loaderVariables = []string{
		"PATH", "LD_*", "DYLD_*", "BASH_*", "BASHOPTS", "SHELLOPTS", "ENV", "ZDOTDIR", "HOME", "SHELL", "PS4",
		"PROMPT_COMMAND", "GCONV_PATH", "EXECIGNORE", "FPATH",
	}
	// commonlyExportedVariables are often exported already, so that a bare assignment reaches programs.
	commonlyExportedVariables = []string{
		"*_PROXY", "*_proxy", "*PAGER", "*EDITOR", "VISUAL", "BROWSER", "TMPDIR", "XDG_*", "LESS*", "*_OPTIONS",
		"*_OPTS", "*FLAGS", "*_CONFIG", "*_CONFIG_PATH", "*_HOME", "*_ENV", "*_PROFILE", "GIT_*", "GH_*",
		"GITHUB_*", "SSH_*", "SSL_*", "CURL_*", "AWS_*", "AZURE_*", "GOOGLE_*", "CLOUDSDK_*", "KUBE*", "HELM_*",
		"DOCKER_*", "COMPOSE_*", "TF_*", "VAULT_*", "PG*", "MYSQL_*", "DATABASE_*", "DB_*", "REDIS_*", "NODE_*",
		"NPM_*", "npm_*", "YARN_*", "PYTHON*", "PIP_*", "UV_*", "GOPATH", "GOROOT", "GOBIN", "GOPROXY", "GOENV",
		"GOTOOLCHAIN", "CARGO_*", "RUST*", "JAVA_*", "CLASSPATH", "RUBY*", "GEM_*", "BUNDLE_*", "PERL*", "CC",
		"CXX", "MAKE*", "POSIXLY_CORRECT", "PRECEDENT_*",
	}
)

// IsIgnoredVariable reports whether a program that is given this variable is still the same program.
func IsIgnoredVariable(name, value string) bool {
	if size, ok := strings.CutPrefix(value, "--max-old-space-size="); ok && name == "NODE_OPTIONS" {
		return strings.Trim(size, "0123456789") == ""
	}
	return MatchesAny(name, ignoredVariables...) || slices.Contains(ignoredAssignments, name+"="+value)
}

// IsCacheVariable reports whether a variable names a directory that a build tool fills.
func IsCacheVariable(name string) bool { return slices.Contains(cacheVariables, name) }

// IsLoaderVariable reports whether a variable can change the code of any program.
func IsLoaderVariable(name string) bool { return MatchesAny(name, loaderVariables...) }

// IsInheritedVariable reports whether an assignment to name must be taken to reach programs without an export.
func IsInheritedVariable(name string) bool {
	return IsLoaderVariable(name) || IsCacheVariable(name) || MatchesAny(name, commonlyExportedVariables...)
}
