package shell

import (
	"slices"
	"sync"
)

// A platform is a family of programs that act on a target which they keep in state files.
type platform struct {
	name     string
	programs []string
	// overrides are flags that name the target, so that the state files do not matter.
	overrides []string
	// variables name the target in the environment.
	variables []string
	// switches are commands that change the target: a program, then words that its arguments include.
	switches []string
	settings []setting
}

// A setting is one part of a target, and where it is kept.
type setting struct {
	name string
	// root is a file or directory. A relative one is looked for in the working directory and above.
	// The first of rootFlag and rootVariable that is set replaces it.
	root, rootFlag, rootVariable string
	// file is the path below root, if root is a directory.
	file string
	// pattern captures the value. In it and in file, {first} is the value of the platform's first setting,
	// and {dir} is the working directory or one above.
	pattern string
	// defaultValue is the value when none is set. It is left out of needs.
	defaultValue string
}

const firstWordPattern = `(\S+)`

// buildKeyPattern matches a key and captures its value in JSON, YAML, TOML or INI.
func buildKeyPattern(key string) string {
	return `(?m)(?:^|[{,])\s*"?` + key + `"?[ \t]*[:=][ \t]*["']?([^\s"',}]+)`
}

func findPlatform(program string) (platform, bool) {
	all := getPlatforms()
	index := slices.IndexFunc(all, func(p platform) bool { return slices.Contains(p.programs, program) })
	if index < 0 {
		return platform{}, false
	}
	return all[index], true
}

var getPlatforms = sync.OnceValue(func() []platform {
	kubeconfig := func(name, pattern string) setting {
		return setting{name: name, root: "~/.kube/config", rootFlag: "--kubeconfig", rootVariable: "KUBECONFIG",
			pattern: pattern}
	}
	gcloud := func(name, file, pattern, defaultValue string) setting {
		return setting{name: name, root: "~/.config/gcloud", rootVariable: "CLOUDSDK_CONFIG", file: file,
			pattern: pattern, defaultValue: defaultValue}
	}
	return []platform{{
		name: "kubernetes",
		programs: []string{"kubectl", "oc", "helm", "helmfile", "flux", "skaffold", "tilt", "istioctl", "stern",
			"velero", "kn", "argo", "kapp", "linkerd"},
		overrides: []string{"--context", "--kube-context"},
		switches: []string{
			"kubectl config use-context", "kubectl config use", "kubectl config set-context", "kubectl config set",
			"kubectl ctx", "kubectl ns",
			"kubectx", "kubens", "oc login", "oc project", "oc config use-context", "gcloud get-credentials",
			"az get-credentials",
			"aws update-kubeconfig", "doctl kubeconfig save", "kind create", "minikube start", "k3d create",
			"eksctl create",
		},
		settings: []setting{
			kubeconfig("context", buildKeyPattern("current-context")),
			kubeconfig("namespace", `namespace: *(\S+)\r?\n(?: {4}.*\n)* +name: *"?{first}"?\s`),
		},
	}, {
		name:      "gcloud",
		programs:  []string{"gcloud", "gsutil", "bq"},
		variables: []string{"CLOUDSDK_CORE_PROJECT", "CLOUDSDK_ACTIVE_CONFIG_NAME"},
		switches: []string{"gcloud config set", "gcloud config unset", "gcloud configurations activate", "gcloud init",
			"gcloud auth login", "gcloud activate-service-account"},
		settings: []setting{
			gcloud("configuration", "active_config", firstWordPattern, "default"),
			gcloud("project", "configurations/config_{first}", buildKeyPattern("project"), ""),
			gcloud("account", "configurations/config_{first}", buildKeyPattern("account"), ""),
		},
	}, {
		name:      "aws",
		programs:  []string{"aws", "sam", "cdk", "serverless", "eksctl", "copilot"},
		overrides: []string{"--profile"},
		variables: []string{"AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_REGION"},
		switches:  []string{"aws configure set", "aws configure import", "aws configure sso"},
		settings: []setting{
			{name: "account", root: "~/.aws/config", rootVariable: "AWS_CONFIG_FILE",
				pattern: `\[default\][^\[]*?(?:sso_account_id|role_arn)\s*=\s*(\S+)`},
			{name: "region", root: "~/.aws/config", rootVariable: "AWS_CONFIG_FILE",
				pattern: `\[default\][^\[]*?\nregion\s*=\s*(\S+)`},
			// The end of a long-term key's id tells accounts apart. Temporary keys start with ASIA, and change hourly.
			{name: "key", root: "~/.aws/credentials", rootVariable: "AWS_SHARED_CREDENTIALS_FILE",
				pattern: `\[default\][^\[]*?aws_access_key_id\s*=\s*AKIA\w*(\w{4})`},
		},
	}, {
		name:      "azure",
		programs:  []string{"az"},
		overrides: []string{"--subscription"},
		switches:  []string{"az account set", "az login"},
		settings: []setting{{
			name: "subscription", root: "~/.azure", rootVariable: "AZURE_CONFIG_DIR", file: "azureProfile.json",
			pattern: `"id":\s*"([^"]+)"(?:[^{}]|\{[^{}]*\})*?"isDefault":\s*true`,
		}},
	}, {
		name:     "firebase",
		programs: []string{"firebase"},
		switches: []string{"firebase use"},
		settings: []setting{
			{name: "alias", root: "~/.config", rootVariable: "XDG_CONFIG_HOME", file: "configstore/firebase-tools.json",
				pattern: buildKeyPattern("{dir}"), defaultValue: "default"},
			{name: "project", root: ".firebaserc", pattern: buildKeyPattern("{first}")},
		},
	}, {
		name:      "terraform",
		programs:  []string{"terraform", "tofu", "terragrunt"},
		variables: []string{"TF_WORKSPACE"},
		switches: []string{
			"terraform workspace select", "terraform workspace new", "tofu workspace select", "tofu workspace new",
			"terragrunt workspace select", "terragrunt workspace new",
		},
		settings: []setting{{name: "workspace", root: ".terraform", rootVariable: "TF_DATA_DIR", file: "environment",
			pattern: firstWordPattern, defaultValue: "default"}},
	}, {
		name:      "docker",
		programs:  []string{"docker", "docker-compose"},
		overrides: []string{"--context"},
		variables: []string{"DOCKER_HOST", "DOCKER_CONTEXT"},
		switches:  []string{"docker context use"},
		settings: []setting{{
			name: "context", root: "~/.docker", rootVariable: "DOCKER_CONFIG", file: "config.json", pattern: buildKeyPattern("currentContext"), defaultValue: "default",
		}},
	},
		newLinkedPlatform("vercel", "link", ".vercel/project.json", buildKeyPattern("projectId")),
		newLinkedPlatform("netlify", "link", ".netlify/state.json", buildKeyPattern("siteId")),
		newLinkedPlatform("supabase", "link", "supabase/.temp/project-ref", firstWordPattern),
		newLinkedPlatform("fly", "launch", "fly.toml", buildKeyPattern("app"), "flyctl"),
		newLinkedPlatform("wrangler", "login", "wrangler.toml", buildKeyPattern("account_id")),
		newLinkedPlatform("heroku", "git:remote", ".git/config", `git\.heroku\.com/(\S+)\.git`),
		{name: "pulumi", programs: []string{"pulumi"}, switches: []string{"pulumi stack select", "pulumi stack init"},
			overrides: []string{"--stack"},
			settings: []setting{{name: "stack", root: "~/.pulumi", rootVariable: "PULUMI_HOME",
				file: "workspaces/*-workspace.json", pattern: buildKeyPattern("stack")}}},
	}
})

// newLinkedPlatform describes a program whose subcommand ties a directory to a hosted project.
func newLinkedPlatform(program, subcommand, file, pattern string, aliases ...string) platform {
	return platform{
		name: program, programs: append(aliases, program), switches: []string{program + " " + subcommand},
		settings: []setting{{name: "project", root: file, pattern: pattern}},
	}
}
