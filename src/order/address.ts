// A shipping address. From the country down, the levels fit both Chinese and Western forms.
import { applyDecorators } from '@nestjs/common';
import { convertText, Matching, OptionalText, Text } from '../platform/index.js';

function RequiredText(maxLength: number, example: string): PropertyDecorator {
  return applyDecorators(
    convertText((text) => text.trim()),
    Text(maxLength, { example }),
  );
}

export class Address {
  @RequiredText(100, '王芳')
  name!: string;

  @OptionalText(40, { example: '+86 138 0000 0000' })
  phone?: string | null;

  @convertText((text) => text.trim().toUpperCase())
  @Matching(/^[A-Z]{2}$/, 'must be a two-letter ISO 3166 code, such as CN or US', { example: 'CN' })
  country!: string;

  @OptionalText(100, { example: '浙江省', description: 'Province, state or county' })
  region?: string | null;

  @OptionalText(100, { example: '杭州市' })
  city?: string | null;

  @OptionalText(100, { example: '西湖区', description: 'District or suburb' })
  district?: string | null;

  @RequiredText(200, '文三路 90 号')
  line1!: string;

  @OptionalText(200, { example: '3 幢 501 室' })
  line2?: string | null;

  @OptionalText(20, { example: '310012' })
  postalCode?: string | null;
}
