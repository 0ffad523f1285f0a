categories:
  - id: household
    name: Household
  - id: laundry
    name: Laundry
    parent: household
    aliases: [detergent, стиральный порошок]
  - id: dishwashing
    name: Dishwashing
    parent: household
    aliases: [washing-up liquid, для посуды]
  - id: cleaners
    name: Surface cleaners
    parent: household
    aliases: [bleach, чистящее средство]
  - id: paper-goods
    name: Toilet paper and tissues
    parent: household
    aliases: [kitchen roll, туалетная бумага, салфетки]
  - id: household-other
    name: Household (other)
    parent: household
    role: other

  # Scents and flavours mislead here: coconut milk shampoo is not food.
  - id: personal-care
    name: Personal care

  - id: hair-care
    name: Hair care
    parent: personal-care
  - id: shampoo
    name: Shampoo
    parent: hair-care
    description: Includes 2-in-1 with conditioner.
    aliases: [шампунь]
  - id: conditioner
    name: Conditioner and hair masks
    parent: hair-care
    aliases: [бальзам для волос, маска для волос]
  - id: hair-care-other
    name: Hair care (other)
    parent: hair-care
    role: other
  - id: oral-care
    name: Oral care
    parent: personal-care
    aliases: [toothpaste, зубная паста]
  - id: soap-shower
    name: Soap and shower gel
    parent: personal-care
    aliases: [body wash, мыло, гель для душа]
  - id: deodorant
    name: Deodorant
    parent: personal-care
    aliases: [antiperspirant, дезодорант]
  - id: skin-care
    name: Skin care
    parent: personal-care
    aliases: [moisturiser, крем]
  - id: personal-care-other
    name: Personal care (other)
    parent: personal-care
    role: other

  - id: baby
    name: Baby
  - id: nappies
    name: Nappies
    parent: baby
    aliases: [diapers, подгузники]
  - id: baby-food
    name: Baby food
    parent: baby
    description: Anything sold for children under three, including milk, curd and juice.
    aliases: [formula, детское питание]
  - id: baby-other
    name: Baby (other)
    parent: baby
    role: other

  - id: pets
    name: Pets

  - id: pet-food
    name: Pet food
    parent: pets
    description: Goes by the animal that eats it, not by the meat in it.
  - id: cat-food
    name: Cat food
    parent: pet-food
    aliases: [корм для кошек]
  - id: dog-food
    name: Dog food
    parent: pet-food
    aliases: [корм для собак]
  - id: pet-food-other
    name: Pet food (other)
    parent: pet-food
    role: other
  - id: cat-litter
    name: Cat litter
    parent: pets
    aliases: [наполнитель]
  - id: pets-other
    name: Pets (other)
    parent: pets
    role: other

  # Till lines that name no product. They are never trained on.
  - id: not-a-product
    name: Not a product (dump)
    role: dump
    description: Bags, deposits, discounts and lines that nobody can read.
    aliases: [carrier bag, deposit, discount, пакет, скидка]
