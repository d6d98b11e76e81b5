[(block) (object) (tuple) (for) (heredoc) (template_if) (template_for)] @fold
