import './settings.css';
import type { ReactNode } from 'react';

export function SettingRow({ title, hint, children }: { title: string; hint?: ReactNode; children?: ReactNode }) {
  return (
    <div className="setting">
      <div className="grow">
        <div className="field-label">{title}</div>
        {hint && <div className="field-description">{hint}</div>}
      </div>
      {children}
    </div>
  );
}
