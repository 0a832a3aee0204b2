<?xml version="1.0" encoding="utf-8"?>
<GameData>
  <StartCondition Id="Gentle">
    <Name Key="GentleStart" />
    <Spawn Id="Camp" Event="NewWorld" />
    <Spawn Id="Outfit" Event="NewPlayerKit" />
    <Spawn Id="Outfit" Event="RespawnPlayerKit">
      <Difficulty Id="Easy" Compare="EqualOrLess" />
    </Spawn>
  </StartCondition>
  <StartCondition Id="Harsh">
    <Spawn Event="NewPlayer">
      <DynamicThing Id="Pod" />
    </Spawn>
  </StartCondition>
  <Spawn Id="Camp">
    <Structure Id="Cabinet" ExpandInStartScreen="true">
      <Name Value="Café stores" />
      <Color Id="Green" />
      <SpawnPosition Rule="Explicit">
        <Offset x="1.5" y="20" z="-3" />
        <Rotation y="90" />
      </SpawnPosition>
      <Item Id="Canister" SlotIndex="0">
        <Gas Type="Oxygen" Moles="40.5" />
        <Gas Type="Nitrogen" Moles="10" />
      </Item>
      <Spawn Id="Torch" />
    </Structure>
  </Spawn>
  <Spawn Id="Torch">
    <Item Id="Torch">
      <Item Id="Cell" SlotClass="Battery">
        <Charge State="Full" />
      </Item>
    </Item>
  </Spawn>
  <Spawn Id="Outfit">
    <Item Id="Helmet" SlotId="Head">
      <Species Id="Human" />
    </Item>
    <Spawn Id="Torch" />
  </Spawn>
</GameData>
