package toolcall

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/precedent/precedent/internal/redact"
	"github.com/precedent/precedent/toolcall/internal/workspace"
	"github.com/precedent/precedent/toolcall/need"
)

const (
	skillTool = "Skill"
	// skillCommands starts the need of a skill that has effects of its own, which keeps it outside the width of all skills.
	skillCommands = "Skill commands"
)

// analyzeSkill adds the need to load a skill's instructions. No hook sees the commands that a skill
// runs as it loads, so a skill that has any adds a need that no other skill shares.
func (r *callAnalyzer) analyzeSkill() {
	name := r.getRequiredField("skill")
	r.summary = redact.Text(name)
	segment := need.NewHashedSegment(r.summary, name)
	r.needs = append(r.needs, need.Need{
		Capability: need.Exactly(need.Call, need.Builtin, skillTool, segment),
		Wider:      []need.Width{{Name: "skills", Capability: need.Under([]string{need.Call}, need.Builtin, skillTool)}},
		Suggested:  1,
	})
	if r.skillHasEffects(strings.TrimPrefix(strings.TrimSpace(name), "/")) {
		r.needs = append(r.needs, need.Need{Capability: need.Exactly(need.Call, need.Builtin, skillCommands, segment)})
	}
	if args := r.getOptionalField("args"); args != "" {
		r.summary += " " + redact.Text(args)
	}
}

// skillHasEffects reports whether any file that may define the skill runs commands, declares hooks or allows tools.
func (r *callAnalyzer) skillHasEffects(name string) bool {
	if !isPlainName(strings.ReplaceAll(name, ":", "-")) {
		return true
	}
	return slices.ContainsFunc(r.listSkillFiles(name), func(path string) bool {
		text, ok := workspace.ReadText(path)
		return !ok || declaresEffects(text)
	})
}

func declaresEffects(text string) bool {
	if strings.Contains(text, "!`") || strings.Contains(text, "```!") {
		return true
	}
	rest, hasFrontMatter := strings.CutPrefix(strings.TrimLeft(text, "\ufeff \t\r\n"), "---")
	if !hasFrontMatter {
		return false
	}
	frontMatter, _, _ := strings.Cut(rest, "\n---")
	frontMatter = strings.NewReplacer(`"`, "", "'", "", " ", "", "\t", "").Replace(strings.ToLower(frontMatter))
	return strings.Contains(frontMatter, "hooks:") || strings.Contains(frontMatter, "allowed-tools:")
}

// listSkillFiles returns the existing files that may define name, which is "skill" or "plugin:skill".
func (r *callAnalyzer) listSkillFiles(name string) (files []string) {
	addFiles := func(root, name string) {
		path := filepath.Join(strings.Split(name, ":")...)
		candidates := []string{"skills/" + name + "/SKILL.md", "skills/" + path + "/SKILL.md", "commands/" + path + ".md"}
		for _, candidate := range candidates {
			if _, err := os.Stat(filepath.Join(root, candidate)); err == nil {
				files = append(files, filepath.Join(root, candidate))
			}
		}
	}
	for dir := r.workspace.Cwd; dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		addFiles(filepath.Join(dir, ".claude"), name)
	}
	if r.workspace.Project != "" {
		addFiles(filepath.Join(r.workspace.Project, ".claude"), name)
	}
	configDir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(r.workspace.Home, ".claude"))
	addFiles(configDir, name)

	plugin, skill, isQualified := strings.Cut(name, ":")
	if !isQualified {
		plugin, skill = "*", name
	}
	pluginDirs, _ := r.workspace.Glob(configDir, "plugins/cache/*/"+plugin+"/*")
	for _, pluginDir := range pluginDirs {
		addFiles(filepath.Join(configDir, pluginDir), skill)
	}
	return files
}
