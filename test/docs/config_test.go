package docs

import "testing"

func TestConfigExamplesLoad(t *testing.T) {
	t.Parallel()
	env, configCount := newEnvironment(t), 0
	for _, p := range readAllPages(t) {
		for _, block := range p.blocks {
			if block.language != "toml" {
				continue
			}
			env.writeFile(t, "state/config.toml", block.text)
			if output, err := env.newCommand(env.binary, "explain", "--", "ls").CombinedOutput(); err != nil {
				t.Errorf("%s has a config that does not load: %s\n%s", p.path, output, block.text)
			}
			configCount++
		}
	}
	if configCount == 0 {
		t.Error("found no toml block")
	}
}
