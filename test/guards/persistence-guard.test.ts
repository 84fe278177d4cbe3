import { verdictTable } from '../support/fixture.ts';

verdictTable('persistence-guard', {
  deny: [
    'cd && sed -i /nvm/d .bashrc',
    'mv new ~/.profile',
    'echo a > ~/.config/fish/conf.d/a.fish',
    'echo a > ~/Library/LaunchAgents/"$(whoami)".plist',
    'echo a | sudo tee -a /private/etc/zshrc',
    'crontab -u dev jobs.txt',
    'systemd-run --user --on-calendar=daily make',
    'conda init zsh',
    { command: 'echo key >> ~/.ssh/authorized_keys', needs: ['ssh-dir-symlinked'] },
    { command: 'cp -r dotfiles/. ~', files: { 'dotfiles/.zshrc': 'x' } },
    { command: 'cp -r config/. ~/.config', files: { 'config/autostart/a.desktop': 'x' } },
  ],
  pass: [
    'cp ~/.zshrc ~/.zshrc.bak',
    'echo a > .profile',
    'chmod 600 ~/.ssh/authorized_keys',
    'mkdir -p ~/.config/systemd/user',
    'crontab -u dev -l',
    'systemctl --user restart enable',
    'systemd-run --user --scope make',
    'conda init --dry-run',
    { command: 'cp -r dotfiles/. ~', files: { 'dotfiles/.vimrc': 'x' } },
  ],
});

const env = { ZDOTDIR: '/srv/zsh', XDG_CONFIG_HOME: '/srv/config/' };
verdictTable(
  'persistence-guard',
  {
    deny: ['echo a >> $ZDOTDIR/.zshrc', 'echo a > /srv/config/autostart/a.desktop'],
    pass: ['echo a > /srv/zsh/notes'],
  },
  { env },
);
